gridgate_folder(SOURCES privileged.cpp worker.cpp USES gridgate::system)

add_executable(gridgate-runner main.cpp)
target_link_libraries(gridgate-runner PRIVATE gridgate::runner)
