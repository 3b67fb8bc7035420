find_package(ZLIB REQUIRED)
pkg_check_modules(credentials REQUIRED IMPORTED_TARGET libcrypt libjwt voms-2.0)

file(GLOB sources CONFIGURE_DEPENDS
  auth/*.cpp core/*.cpp feeds/*.cpp health/*.cpp http/*.cpp notify/*.cpp soap/*.cpp staging/*.cpp store/*.cpp web/*.cpp)
gridgate_folder(
  SOURCES ${sources} check.cpp daemon.cpp privileges.cpp
  USES gridgate::ardl gridgate::backends gridgate::dashboard gridgate::jsdl gridgate::protocol
    gridgate::transfer gridgate::wsdl
  PRIVATE CURL::libcurl gsoap OpenSSL::SSL PkgConfig::credentials PkgConfig::systemd SQLite::SQLite3 ZLIB::ZLIB)

# The VOMS library's header takes common names for itself.
set_source_files_properties(auth/voms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(gridgated main.cpp)
target_link_libraries(gridgated PRIVATE gridgate::service CLI11::CLI11 gsoap)
add_dependencies(gridgated gridgate-runner gridgate-transfer)
