# Each scheduler is compiled apart from the others, so that they may use the same names.
foreach(part . command local loadleveler slurm gridengine htcondor lsf)
  file(GLOB files CONFIGURE_DEPENDS ${part}/*.cpp)
  string(MAKE_C_IDENTIFIER ${part} group)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
  list(APPEND sources ${files})
endforeach()

gridgate_folder(
  SOURCES ${sources}
  USES gridgate::model gridgate::config gridgate::system Threads::Threads
  PRIVATE gridgate::xml)
set_target_properties(gridgate_backends PROPERTIES UNITY_BUILD_MODE GROUP)
