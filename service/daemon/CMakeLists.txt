gridgate_folder(
  USES gridgate::service::api gridgate::service::auth gridgate::service::browse gridgate::service::feeds gridgate::service::intake
    gridgate::service::notify gridgate::service::people gridgate::service::reservations gridgate::service::submit gridgate::service::track
    gridgate::service::rest
  PRIVATE gridgate::service::arc gridgate::service::soap PkgConfig::systemd)

add_executable(gridgated main.cpp)
target_link_libraries(gridgated PRIVATE gridgate::service::daemon CLI11::CLI11)
add_dependencies(gridgated gridgate-runner gridgate-transfer)
