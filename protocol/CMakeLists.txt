gridgate_folder(
  SOURCES activity.cpp envelope.cpp fault.cpp
  USES gridgate::model gridgate::xml gridgate::ardl)
