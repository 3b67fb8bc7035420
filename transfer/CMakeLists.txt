gridgate_folder(
  SOURCES allow_list.cpp file_endpoint.cpp network_endpoint.cpp steps.cpp
  USES gridgate::system
  PRIVATE CURL::libcurl)

add_executable(gridgate-transfer main.cpp)
target_link_libraries(gridgate-transfer PRIVATE gridgate::transfer Threads::Threads)
