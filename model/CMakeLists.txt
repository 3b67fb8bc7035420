gridgate_folder(
  SOURCES architecture.cpp error.cpp job_request.cpp reservation_request.cpp size.cpp text.cpp time.cpp zone.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE date::date-tz utf8cpp::utf8cpp)
