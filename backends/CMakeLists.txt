file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
gridgate_folder(
  SOURCES ${sources}
  USES gridgate::model gridgate::config gridgate::system Threads::Threads
  PRIVATE gridgate::xml)
