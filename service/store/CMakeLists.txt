pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3>=3.38) # for the ->> operator
pkg_check_modules(libpq REQUIRED IMPORTED_TARGET libpq>=14) # for pipelines

gridgate_folder(
  USES gridgate::service::records
  PRIVATE PkgConfig::sqlite PkgConfig::libpq utf8cpp::utf8cpp)
