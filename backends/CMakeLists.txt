gridgate_folder(
  SOURCES
    catalogue.cpp job_folder.cpp reservation_windows.cpp shell.cpp site_rules.cpp translation.cpp wrapper.cpp
    command/command_backend.cpp command/runner.cpp
    local/calendar.cpp local/local_backend.cpp local/local_job.cpp local/local_translator.cpp local/placement.cpp
    local/spool.cpp local/supervisor.cpp
    loadleveler/backend.cpp loadleveler/cluster_parser.cpp loadleveler/job_file.cpp loadleveler/job_parser.cpp
    loadleveler/keywords.cpp loadleveler/labelled.cpp loadleveler/platform_names.cpp loadleveler/requirements.cpp
    loadleveler/reservation_command.cpp loadleveler/states.cpp loadleveler/translator.cpp
  USES gridgate::model gridgate::config gridgate::system Threads::Threads)
