# The target gsoap: the gSOAP engine, with the generated envelope code that it needs in order to link.
# Whatever sees stdsoap2.h must have pkg-config's flags, since they change the layout of struct soap.
pkg_check_modules(gsoapssl REQUIRED IMPORTED_TARGET gsoapssl++)
find_program(SOAPCPP2 soapcpp2 REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/gsoap)
file(CONFIGURE OUTPUT ${generated}/env.h CONTENT "\n")
file(CONFIGURE OUTPUT ${generated}/namespaces.cpp CONTENT "#include <stdsoap2.h>\nNamespace namespaces[1] = {};\n")
add_custom_command(
  OUTPUT ${generated}/envC.cpp
  COMMAND ${SOAPCPP2} -penv -wx env.h 2>soapcpp2.log
  WORKING_DIRECTORY ${generated})

add_library(gsoap_envelope OBJECT ${generated}/envC.cpp ${generated}/namespaces.cpp)
set_target_properties(gsoap_envelope PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(gsoap_envelope PRIVATE PkgConfig::gsoapssl)

add_library(gsoap INTERFACE)
add_dependencies(gsoap gsoap_envelope)
target_link_libraries(gsoap INTERFACE $<TARGET_OBJECTS:gsoap_envelope> PkgConfig::gsoapssl)
