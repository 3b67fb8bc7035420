gridgate_folder(
  SOURCES activity.cpp apel.cpp envelope.cpp fault.cpp
  USES gridgate::model gridgate::xml gridgate::ardl)
