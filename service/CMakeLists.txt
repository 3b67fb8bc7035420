# The layers of the service, from the bottom up. Each folder is a library that can include only the folders that it
# lists, and only those above it here exist yet when it is added. So a cycle fails to build.
foreach(folder
    records store jobs cluster folders delegation
    submit control track views
    staging notify health feeds browse reservations intake auth people
    api http soap rest arc daemon)
  add_subdirectory(${folder})
endforeach()
