gridgate_folder(
  SOURCES element.cpp parser.cpp reader.cpp validator.cpp writer.cpp xerces.cpp xpath.cpp
  USES gridgate::model
  PRIVATE gridgate::wsdl LibXml2::LibXml2 XercesC::XercesC)
