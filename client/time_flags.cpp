#include "client/time_flags.h"

#include "model/error.h"
#include "model/text.h"

namespace gridgate::client {

std::optional<Milliseconds> durationIn(const std::string& text) {
    return text.starts_with('P') ? parseXsdDuration(text) : parseDuration(text);
}

std::string durationFlag(std::string_view flag, const std::string& text) {
    const std::optional<Milliseconds> duration = durationIn(text);
    if (!duration || duration->count() == 0) {
        fail(ErrorKind::Invalid, "{} is \"{}\"; give a duration with its unit, such as 90s, 10m or 1h30m", flag,
             excerpt(text));
    }
    return xsdDuration(std::chrono::ceil<Seconds>(*duration));
}

std::optional<Seconds> secondsFlag(std::string_view flag, const std::string& text) {
    return text.empty() ? std::nullopt : parseXsdDuration(durationFlag(flag, text));
}

std::optional<Time> timeFlag(std::string_view flag, const std::string& text) {
    if (text.empty()) return std::nullopt;
    const Time now = std::chrono::ceil<Seconds>(std::chrono::system_clock::now());
    if (text == "now") return now;
    if (text.starts_with('+')) return now + parseXsdDuration(durationFlag(flag, text.substr(1))).value();
    if (const std::optional<Time> time = parseTime(text)) return time;
    if (parseTime(text + "Z"))
        fail(ErrorKind::Invalid, "{} is \"{}\", which has no time zone; add Z for UTC, or one such as +01:00", flag,
             text);
    fail(ErrorKind::Invalid, "{} is \"{}\"; give a time with its zone, such as 2031-03-04T10:00:00Z, or +2h from now",
         flag, excerpt(text));
}

std::optional<Time> dateFlag(std::string_view flag, const std::string& text) {
    if (text.empty()) return std::nullopt;
    if (const std::optional<Milliseconds> ago = durationIn(text))
        return std::chrono::floor<Seconds>(std::chrono::system_clock::now() - *ago);
    const std::optional<Time> time = parseTime(contains(text, "T") ? text : text + "T00:00:00Z");
    if (!time) {
        fail(ErrorKind::Invalid,
             "{} is \"{}\"; give a date in UTC such as 2031-03-01, a time with its zone, or how long ago, such as 7d",
             flag, excerpt(text));
    }
    return time;
}

}  // namespace gridgate::client
