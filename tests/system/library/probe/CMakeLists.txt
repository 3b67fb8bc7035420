# The example broker and the probe, as someone else's project would build them: against the installed package.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Werror)
add_subdirectory(${EXAMPLE} example)

find_package(GridgateBes REQUIRED)
add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE gridgate::bes)
