find_package(LibArchive REQUIRED)
gridgate_folder(
  SOURCES allow_list.cpp file_endpoint.cpp network_endpoint.cpp steps.cpp trees.cpp unpack.cpp
  USES gridgate::system
  PRIVATE CURL::libcurl LibArchive::LibArchive)

add_executable(gridgate-transfer main.cpp)
target_link_libraries(gridgate-transfer PRIVATE gridgate::transfer Threads::Threads)
