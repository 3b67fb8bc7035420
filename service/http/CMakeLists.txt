find_package(Boost 1.74 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

gridgate_folder(
  USES gridgate::system
  PRIVATE Boost::headers OpenSSL::SSL ZLIB::ZLIB)

# Older releases of Beast assert, wrongly, that a last chunk never arrives a byte at a time.
target_compile_definitions(gridgate_service_http PRIVATE BOOST_DISABLE_ASSERTS)
