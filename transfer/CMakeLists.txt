find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
gridgate_folder(
  SOURCES allow_list.cpp checksums.cpp exchange.cpp file_endpoint.cpp network_endpoint.cpp steps.cpp trees.cpp unpack.cpp
  USES gridgate::system
  PRIVATE CURL::libcurl LibArchive::LibArchive ZLIB::ZLIB)

add_executable(gridgate-transfer main.cpp)
target_link_libraries(gridgate-transfer PRIVATE gridgate::transfer Threads::Threads)
