file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
gridgate_folder(
  SOURCES ${sources}
  USES gridgate::ardl gridgate::backends gridgate::bes gridgate::jsdl gridgate::protocol)
# No other file needs the generated headers.
set_source_files_properties(service.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(gridgate main.cpp)
target_link_libraries(gridgate PRIVATE gridgate::client CLI11::CLI11)
