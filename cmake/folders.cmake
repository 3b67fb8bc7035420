# Assertions are for the builds that tests run on. A site's service should not abort for one job's sake.
add_compile_definitions($<$<CONFIG:Release>:NDEBUG>)

# gridgate_use_precompiled_header(TARGET)
#
# For a target that links fmt and nlohmann_json. Turn it off with -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(gridgate_precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
set_target_properties(gridgate_precompiled PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_link_libraries(gridgate_precompiled PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(gridgate_precompiled PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.h)

function(gridgate_use_precompiled_header target)
  target_precompile_headers(${target} REUSE_FROM gridgate_precompiled)
endfunction()

# gridgate_folder([SOURCES file...] [USES target...] [PRIVATE target...])
#
# Makes the current folder a library. For model/ that is gridgate::model, and for service/jobs/ it is
# gridgate::service::jobs. Without SOURCES, it is made of the folder's .cpp files, except main.cpp.
#
# The folder's headers are reached through a directory that holds nothing else. So including a folder that is not listed
# under USES or PRIVATE, directly or through another's USES, fails to compile. A folder that is listed must have been
# added before this one, which rules out cycles.
function(gridgate_folder)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES;PRIVATE" ${ARGN})
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  string(REPLACE "/" "_" name ${folder})
  string(REPLACE "/" "::" alias ${folder})

  foreach(used ${ARG_USES} ${ARG_PRIVATE})
    if(used MATCHES "^gridgate::" AND NOT TARGET ${used})
      message(FATAL_ERROR "${folder} may not use ${used}, which is not in a layer below it")
    endif()
  endforeach()

  if(NOT ARG_SOURCES)
    file(GLOB ARG_SOURCES CONFIGURE_DEPENDS *.cpp)
    list(FILTER ARG_SOURCES EXCLUDE REGEX "/main\\.cpp$")
  endif()

  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)

  add_library(gridgate_${name} STATIC ${ARG_SOURCES})
  add_library(gridgate::${alias} ALIAS gridgate_${name})
  target_include_directories(gridgate_${name} PUBLIC ${headers})
  target_link_libraries(gridgate_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE})

  if(ARG_USES MATCHES "gridgate::")
    gridgate_use_precompiled_header(gridgate_${name})
  endif()
endfunction()
