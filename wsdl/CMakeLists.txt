# The WSDL and schemas are compiled in, so that the programs need no files beside them.
file(GLOB documents CONFIGURE_DEPENDS *.wsdl *.xsd)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${documents})
foreach(path ${documents})
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND ENTRIES "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(files.cpp.in files.cpp @ONLY)

gridgate_folder(SOURCES ${CMAKE_CURRENT_BINARY_DIR}/files.cpp)
