file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
gridgate_folder(
  SOURCES ${sources}
  USES gridgate::ardl gridgate::backends gridgate::jsdl gridgate::protocol
  PRIVATE gsoap OpenSSL::SSL)

add_executable(gridgate main.cpp)
target_link_libraries(gridgate PRIVATE gridgate::client CLI11::CLI11 gsoap)
