file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gridgate_folder(
  SOURCES ${sources}
  USES gridgate::model gridgate::config gridgate::system Threads::Threads
  PRIVATE gridgate::xml)

# wrapper/script.cpp includes the wrapper's template as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wrapper/wrapper.sh)
file(READ wrapper/wrapper.sh template)
file(CONFIGURE OUTPUT wrapper.sh.inc CONTENT "R\"embedded(@template@)embedded\"\n" @ONLY)
target_include_directories(gridgate_backends PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
