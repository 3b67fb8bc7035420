gridgate_folder(
  SOURCES
    credentials.cpp document_commands.cpp documents.cpp file_commands.cpp health_commands.cpp info_commands.cpp
    inputs.cpp job_commands.cpp reservation_commands.cpp selftest.cpp service.cpp table.cpp terminal.cpp tls.cpp
    transport.cpp trial.cpp usage_command.cpp usage_record.cpp
  USES gridgate::ardl gridgate::backends gridgate::jsdl gridgate::protocol
  PRIVATE gsoap OpenSSL::SSL)

add_executable(gridgate main.cpp)
target_link_libraries(gridgate PRIVATE gridgate::client CLI11::CLI11 gsoap)
