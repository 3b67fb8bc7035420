# The client library, gridgate::bes. It is installed for brokers, so it uses no other folder of the project.
# Whatever sees stdsoap2.h must have pkg-config's flags, since they change the layout of struct soap.
pkg_check_modules(gridgate_gsoap REQUIRED IMPORTED_TARGET gsoapssl++)
find_program(WSDL2H wsdl2h REQUIRED)
find_program(SOAPCPP2 soapcpp2 REQUIRED)

# ===== The bindings =====

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generated_headers ${generated}/include/gridgate/bes/gridgate_wsdlStub.h
  ${generated}/include/gridgate/bes/gridgate_wsdlNames.h)
set(generated_sources gridgate_wsdlC.cpp gridgate_wsdlClient.cpp envC.cpp namespaces.cpp)
list(TRANSFORM generated_sources PREPEND ${generated}/)
file(GLOB inputs CONFIGURE_DEPENDS generator/* ${PROJECT_SOURCE_DIR}/wsdl/*.wsdl ${PROJECT_SOURCE_DIR}/wsdl/*.xsd)

set(generate ${CMAKE_COMMAND} -E env WSDL2H=${WSDL2H} SOAPCPP2=${SOAPCPP2}
  sh ${CMAKE_CURRENT_SOURCE_DIR}/generator/generate ${PROJECT_SOURCE_DIR}/wsdl/gridgate.wsdl ${generated})
add_custom_command(
  OUTPUT ${generated_headers} ${generated_sources}
  COMMAND ${generate}
  DEPENDS ${inputs} ${WSDL2H} ${SOAPCPP2}
  COMMENT "Generating the bindings of gridgate.wsdl")
# clang-tidy and editors need the headers in a tree that is only configured.
execute_process(COMMAND ${generate} COMMAND_ERROR_IS_FATAL ANY)

# A target of their own keeps them out of unity files and away from clang-tidy. Their warnings are not ours to fix.
add_library(gridgate_bes_bindings OBJECT ${generated_sources})
set_target_properties(gridgate_bes_bindings PROPERTIES
  UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF POSITION_INDEPENDENT_CODE ON)
target_compile_options(gridgate_bes_bindings PRIVATE -w)
target_include_directories(gridgate_bes_bindings PRIVATE ${generated}/include/gridgate/bes)
target_link_libraries(gridgate_bes_bindings PRIVATE PkgConfig::gridgate_gsoap)

# ===== The library =====

# Headers are included as gridgate/bes/NAME.h here too, as they are once installed.
set(headers ${PROJECT_BINARY_DIR}/include/bes)
file(MAKE_DIRECTORY ${headers}/gridgate)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/gridgate/bes SYMBOLIC)

# It is static, because the generated classes change with the WSDL and with gSOAP's version.
add_library(gridgate_bes STATIC
  client.cpp codec.cpp connection.cpp literal_xml.cpp tls.cpp transport.cpp $<TARGET_OBJECTS:gridgate_bes_bindings>)
add_library(gridgate::bes ALIAS gridgate_bes)
add_dependencies(gridgate_bes gridgate_bes_bindings)
set_target_properties(gridgate_bes PROPERTIES OUTPUT_NAME gridgate-bes EXPORT_NAME bes POSITION_INDEPENDENT_CODE ON)
target_compile_features(gridgate_bes INTERFACE cxx_std_17)
target_include_directories(gridgate_bes PUBLIC $<BUILD_INTERFACE:${headers}>)
target_include_directories(gridgate_bes SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}/include>)
target_link_libraries(gridgate_bes PUBLIC PkgConfig::gridgate_gsoap OpenSSL::SSL)

# ===== The CMake package =====

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME libgridgate-bes-dev)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/GridgateBes)

configure_file(GridgateBesConfig.cmake.in GridgateBesConfig.cmake @ONLY)
write_basic_package_version_file(GridgateBesConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS gridgate_bes EXPORT GridgateBesTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES client.h connection.h error.h types.h ${generated_headers}
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gridgate/bes)
install(EXPORT GridgateBesTargets NAMESPACE gridgate:: DESTINATION ${package})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/GridgateBesConfig.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/GridgateBesConfigVersion.cmake DESTINATION ${package})
