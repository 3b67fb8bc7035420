pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

gridgate_folder(
  USES gridgate::service::records
  PRIVATE PkgConfig::sqlite)
