pkg_check_modules(credentials REQUIRED IMPORTED_TARGET libcrypt voms-2.0)

gridgate_folder(
  USES gridgate::service::store
  PRIVATE CURL::libcurl OpenSSL::SSL PkgConfig::credentials gridgate::transfer)

# The VOMS library's header takes common names for itself.
set_source_files_properties(voms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
