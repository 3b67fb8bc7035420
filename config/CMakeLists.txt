gridgate_folder(
  SOURCES map_file.cpp schedulers.cpp settings_file.cpp
  USES gridgate::model
  PRIVATE tomlplusplus::tomlplusplus)
