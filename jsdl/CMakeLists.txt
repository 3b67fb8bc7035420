gridgate_folder(
  SOURCES
    application.cpp credentials.cpp extensions.cpp job_definition.cpp platform.cpp range.cpp resources.cpp spmd.cpp
    staging.cpp sweep.cpp sweep_function.cpp sweep_parameter.cpp
  USES gridgate::model gridgate::xml)
