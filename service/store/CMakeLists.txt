pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.38) # for the ->> operator

gridgate_folder(
  USES gridgate::service::records
  PRIVATE PkgConfig::sqlite)
