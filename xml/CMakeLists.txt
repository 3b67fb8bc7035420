gridgate_folder(
  SOURCES element.cpp parser.cpp reader.cpp validator.cpp writer.cpp xerces.cpp
  USES gridgate::model
  PRIVATE gridgate::wsdl XercesC::XercesC)
