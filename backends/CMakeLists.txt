gridgate_folder(
  SOURCES
    catalogue.cpp job_folder.cpp reservation_windows.cpp shell.cpp site_rules.cpp translation.cpp wrapper.cpp
    local/calendar.cpp local/local_backend.cpp local/local_job.cpp local/local_translator.cpp local/placement.cpp
    local/spool.cpp local/supervisor.cpp
    loadleveler/job_file.cpp loadleveler/keywords.cpp loadleveler/platform_names.cpp loadleveler/requirements.cpp
    loadleveler/reservation_command.cpp loadleveler/translator.cpp
  USES gridgate::model gridgate::config gridgate::system Threads::Threads)
