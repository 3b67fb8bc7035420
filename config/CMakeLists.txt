gridgate_folder(
  SOURCES settings_file.cpp
  USES gridgate::model
  PRIVATE tomlplusplus::tomlplusplus)
