gridgate_folder(
  SOURCES
    accounts.cpp answer.cpp channel.cpp command.cpp confined.cpp descriptor.cpp log.cpp machine.cpp parallel.cpp
    posix_system.cpp process_family.cpp random.cpp runner_system.cpp session.cpp spawn.cpp
  USES gridgate::model gridgate::config OpenSSL::Crypto
  PRIVATE PkgConfig::log4cplus)

# Objects of their own keep these libraries out of gridgate-runner. It forks, and log4cplus starts threads as it loads.
set_source_files_properties(log.cpp random.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
