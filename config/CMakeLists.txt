gridgate_folder(
  SOURCES consistency.cpp map_file.cpp schedulers.cpp settings_file.cpp
  USES gridgate::model
  PRIVATE tomlplusplus::tomlplusplus utf8cpp::utf8cpp)
