find_package(LibArchive REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
gridgate_folder(
  SOURCES ${sources}
  USES gridgate::ardl gridgate::backends gridgate::bes gridgate::forms gridgate::jsdl gridgate::protocol
  PRIVATE LibArchive::LibArchive)

# Only service.cpp needs the generated headers, so it has a unity file to itself. Outside any, it would take clang-tidy
# five times as long, since the path analysis would follow every pair of members in reply_records.h.
set_target_properties(gridgate_client PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(service.cpp PROPERTIES UNITY_GROUP service)

add_executable(gridgate main.cpp)
target_link_libraries(gridgate PRIVATE gridgate::client CLI11::CLI11)
