# What `cmake --install` installs. The components are the Debian packages: gridgate and gridgated here, and
# libgridgate-bes-dev in bes/CMakeLists.txt.
include(GNUInstallDirs)
set(GRIDGATE_UNIT_DIR lib/systemd/system CACHE STRING "Where the systemd unit goes")

set(data ${CMAKE_INSTALL_DATADIR}/gridgate)
set(completions ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Installs `link` as a relative symbolic link to `target`, so that it holds under any prefix.
function(gridgate_install_link link target)
  cmake_path(GET link FILENAME name)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE from)
  cmake_path(ABSOLUTE_PATH target BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY ${from})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/install)
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/install/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/install/${name} DESTINATION ${folder})
endfunction()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gridgate)
install(TARGETS gridgate)
install(FILES etc/man/gridgate.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES etc/completion/gridgate.bash DESTINATION ${completions} RENAME gridgate)
install(DIRECTORY wsdl DESTINATION ${data} FILES_MATCHING PATTERN *.wsdl PATTERN *.xsd)
install(DIRECTORY etc/haproxy etc/prometheus DESTINATION ${data})

# The documentation is laid out as in the source, so that its links hold.
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(FILES etc/gridgate.toml DESTINATION ${CMAKE_INSTALL_DOCDIR}/etc)
install(DIRECTORY etc/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/etc
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
gridgate_install_link(${CMAKE_INSTALL_DOCDIR}/wsdl ${data}/wsdl)
gridgate_install_link(${CMAKE_INSTALL_DOCDIR}/etc/haproxy ${data}/haproxy)
gridgate_install_link(${CMAKE_INSTALL_DOCDIR}/etc/prometheus ${data}/prometheus)

if(GRIDGATE_CLIENT_ONLY)
  return()
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME gridgated)
# gridgated looks for the other two beside its real path, and they do not belong on PATH.
install(TARGETS gridgated gridgate-runner gridgate-transfer DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/gridgate)
gridgate_install_link(${CMAKE_INSTALL_SBINDIR}/gridgated ${CMAKE_INSTALL_LIBEXECDIR}/gridgate/gridgated)
install(FILES etc/man/gridgated.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
install(FILES etc/completion/gridgate.bash DESTINATION ${completions} RENAME gridgated)
install(FILES etc/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME gridgated.conf)
configure_file(cmake/install_site.cmake.in install/site.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/install/site.cmake)
