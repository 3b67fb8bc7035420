gridgate_folder(
  USES fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE date::date-tz utf8cpp::utf8cpp)
