gridgate_folder(
  SOURCES architecture.cpp error.cpp job_request.cpp reservation_request.cpp size.cpp text.cpp time.cpp zone.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json
  # The target of utfcpp was renamed in its version 4.
  PRIVATE date::date-tz $<IF:$<TARGET_EXISTS:utf8cpp::utf8cpp>,utf8cpp::utf8cpp,utf8cpp>)
