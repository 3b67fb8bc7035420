# Needs the package libgridgate-bes-dev:
#
#   cmake -S . -B /tmp/broker && cmake --build /tmp/broker
cmake_minimum_required(VERSION 3.25)
project(broker LANGUAGES CXX)

find_package(GridgateBes 0.1 REQUIRED)

add_executable(broker broker.cpp)
target_link_libraries(broker PRIVATE gridgate::bes)
