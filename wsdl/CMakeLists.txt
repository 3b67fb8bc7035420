# The WSDL and schemas are compiled in, so that the programs need no files beside them.
gridgate_embedded_folder(*.wsdl *.xsd)
