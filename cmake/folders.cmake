# gridgate_folder(SOURCES file... [USES target...] [PRIVATE target...])
#
# Makes the current folder the library gridgate::FOLDER. Its headers are reached through a directory that holds
# nothing else, so including a folder that is not listed under USES fails to compile.
function(gridgate_folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  set(headers ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)

  add_library(gridgate_${folder} STATIC ${ARG_SOURCES})
  add_library(gridgate::${folder} ALIAS gridgate_${folder})
  target_include_directories(gridgate_${folder} PUBLIC ${headers})
  target_link_libraries(gridgate_${folder} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})
endfunction()
