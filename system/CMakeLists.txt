gridgate_folder(
  SOURCES command.cpp descriptor.cpp log.cpp machine.cpp parallel.cpp posix_system.cpp process_family.cpp random.cpp spawn.cpp
  USES gridgate::model gridgate::config
  PRIVATE OpenSSL::Crypto PkgConfig::log4cplus)
