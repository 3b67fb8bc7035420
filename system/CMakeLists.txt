find_package(ZLIB REQUIRED)

gridgate_folder(
  SOURCES
    accounts.cpp answer.cpp channel.cpp command.cpp confined.cpp descriptor.cpp log.cpp machine.cpp parallel.cpp
    pem.cpp periodic_task.cpp posix_system.cpp process_family.cpp random.cpp roots_files.cpp session.cpp shared_text.cpp
    spawn.cpp task_pool.cpp worker_access.cpp worker_pool.cpp worker_systems.cpp
  USES gridgate::model gridgate::config OpenSSL::Crypto
  PRIVATE PkgConfig::log4cplus ZLIB::ZLIB)

# Objects of their own, and --as-needed, keep these libraries out of the programs that do not use them.
# log4cplus starts threads as it loads, so a fork in gridgate-runner or gridgate-transfer could inherit a held lock.
set_source_files_properties(log.cpp pem.cpp periodic_task.cpp random.cpp shared_text.cpp task_pool.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(gridgate_system INTERFACE LINKER:--as-needed)
