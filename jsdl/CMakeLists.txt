gridgate_folder(
  SOURCES application.cpp credentials.cpp extensions.cpp job_definition.cpp platform.cpp range.cpp resources.cpp
  USES gridgate::model gridgate::xml)
