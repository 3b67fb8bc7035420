# gridgate_embedded_folder(PATTERN...)
#
# Makes the current folder a library whose files(), declared in its files.h, has the text of the matching files. A
# pattern may be the whole path of a file elsewhere.
function(gridgate_embedded_folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME FOLDER)
  file(GLOB documents CONFIGURE_DEPENDS ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${documents})
  foreach(path ${documents})
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    string(APPEND ENTRIES "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/files.cpp.in files.cpp @ONLY)
  gridgate_folder(SOURCES ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
endfunction()
