# Only the fuzz preset builds it, since libFuzzer is clang's. The others declare it so that clang-tidy reads it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fuzz PRIVATE gridgate::backends gridgate::forms gridgate::protocol gridgate::service::http)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
