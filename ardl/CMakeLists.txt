gridgate_folder(
  SOURCES reservation_definition.cpp
  USES gridgate::model gridgate::xml
  PRIVATE gridgate::jsdl)
