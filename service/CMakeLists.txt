find_package(ZLIB REQUIRED)

gridgate_folder(
  SOURCES
    core/conclusion.cpp core/core.cpp core/dispatcher.cpp core/follower.cpp core/info_filter.cpp core/intake.cpp
    core/job.cpp core/job_control.cpp core/job_event.cpp core/job_files.cpp core/job_listing.cpp core/job_pages.cpp
    core/job_table.cpp core/monitor.cpp core/outside_jobs.cpp core/record_watcher.cpp core/reservation.cpp
    core/reservation_desk.cpp core/retention.cpp core/routine.cpp
    store/database.cpp store/schema.cpp store/store.cpp
    auth/token.cpp
    http/body.cpp http/connection.cpp http/listener.cpp http/negotiation.cpp http/server.cpp
    soap/activities.cpp soap/call.cpp soap/endpoint.cpp soap/factory.cpp soap/headers.cpp soap/info.cpp
    soap/reservations.cpp soap/wsdl.cpp
    web/info_renderer.cpp web/router.cpp
    check.cpp daemon.cpp
  USES gridgate::ardl gridgate::backends gridgate::jsdl gridgate::protocol gridgate::wsdl
  PRIVATE gsoap OpenSSL::Crypto SQLite::SQLite3 ZLIB::ZLIB)

add_executable(gridgated main.cpp)
target_link_libraries(gridgated PRIVATE gridgate::service CLI11::CLI11 gsoap)
