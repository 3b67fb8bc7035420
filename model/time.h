// Moments and durations, and their spellings in documents, settings and tables.
#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace gridgate {

using Seconds = std::chrono::seconds;
using Milliseconds = std::chrono::milliseconds;
using Time = std::chrono::sys_seconds;
using Instant = std::chrono::sys_time<Milliseconds>;
// A reading of the steady clock, which setting the date does not move. It times durations, and is never stored.
using Moment = std::chrono::time_point<std::chrono::steady_clock, Milliseconds>;

// No duration that is read is longer, so sums of times cannot overflow.
constexpr Seconds kLongestDuration = std::chrono::years(100);

inline Time toTime(Instant instant) {
    return std::chrono::floor<Seconds>(instant);
}

// The time from `start` up to, but not including, `end`.
struct Interval {
    Time start;
    Time end;

    Seconds length() const { return end - start; }
    bool holds(Time time) const { return start <= time && time < end; }

    bool operator==(const Interval&) const = default;
};

// "2031-03-04T10:00:00Z"
std::string formatTime(Time time);

// An xsd:dateTime, which must have a zone. A fraction of a second is dropped.
std::optional<Time> parseTime(std::string_view text);

// An xsd:duration of days, hours, minutes and seconds, such as "PT90M". Months and years have no fixed length.
std::optional<Seconds> parseXsdDuration(std::string_view text);

// "PT5400S"
std::string xsdDuration(Seconds duration);

// As people write it: "250ms", "10s", "1h30m" or "7d". The unit is required.
std::optional<Milliseconds> parseDuration(std::string_view text);

// "1h30m"
std::string readable(Seconds duration);

// "36:00:00", after a count of days if the scheduler prints one.
std::optional<Seconds> parseClockTime(std::string_view text, std::string_view days = "0");

// "36:00:00"
std::string hoursMinutesSeconds(Seconds duration);

}  // namespace gridgate
