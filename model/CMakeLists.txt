gridgate_folder(
  SOURCES architecture.cpp error.cpp job_request.cpp reservation_request.cpp size.cpp text.cpp time.cpp zone.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE date::date-tz utf8cpp)

# Optimised, GCC warns of a variable in the date library's parser, which is set before it is read.
target_compile_options(gridgate_model PRIVATE $<$<CONFIG:Release>:$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>>)
