#include "model/time.h"

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>

#include "model/text.h"

namespace gridgate {
namespace {

using namespace std::chrono_literals;

// An offset can carry a time out of these, and what formatTime() then wrote could not be read back.
constexpr Interval kFourDigitYears{std::chrono::sys_days(0y / 1 / 1), std::chrono::sys_days(10000y / 1 / 1)};

struct TimeUnit {
    std::string_view name;
    Milliseconds length;
};

// Adds up terms such as "1h" and "30m", whose units must come in the order given.
std::optional<Milliseconds> sumOfTerms(std::string_view text, std::initializer_list<TimeUnit> units) {
    constexpr std::string_view kDigits = "0123456789.";
    double total = 0;
    const TimeUnit* unit = units.begin();
    while (!text.empty()) {
        const std::string_view amountText = text.substr(0, text.find_first_not_of(kDigits));
        text.remove_prefix(amountText.size());
        const std::string_view name = text.substr(0, text.find_first_of(kDigits));
        text.remove_prefix(name.size());
        unit = std::find_if(unit, units.end(), [&](const TimeUnit& known) { return known.name == trim(name); });
        const std::optional<double> amount = parseNumber<double>(amountText);
        if (!amount || unit == units.end()) return std::nullopt;
        total += *amount * static_cast<double>(unit++->length.count());
    }
    if (total > static_cast<double>(Milliseconds(kLongestDuration).count())) return std::nullopt;
    return Milliseconds(std::llround(total));
}

}  // namespace

std::string formatTime(Time time) {
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}Z", fmt::gmtime(time.time_since_epoch().count()));
}

std::optional<Time> parseTime(std::string_view text) {
    std::string plain(trim(text));
    if (const size_t dot = plain.find('.'); dot != std::string::npos) {
        plain.erase(dot, plain.find_first_not_of("0123456789", dot + 1) - dot);
    }
    // Not the date library's parser, which computes with fields that it has failed to read.
    std::tm fields{};
    if (!madeOf(plain, "-:+") || ::strptime(plain.c_str(), "%FT%T%z", &fields) != plain.c_str() + plain.size())
        return std::nullopt;
    const std::chrono::year_month_day day =
        std::chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
    const Seconds offset(fields.tm_gmtoff);
    if (!day.ok() || fields.tm_sec > 59 || std::chrono::abs(offset) > 14h) return std::nullopt;
    const Time time =
        std::chrono::sys_days(day) + fields.tm_hour * 1h + fields.tm_min * 1min + fields.tm_sec * 1s - offset;
    return kFourDigitYears.holds(time) ? std::optional(time) : std::nullopt;
}

std::optional<Seconds> parseXsdDuration(std::string_view text) {
    text = trim(text);
    if (!text.starts_with('P') || text.size() == 1 || text.ends_with('T')) return std::nullopt;
    const std::vector<std::string_view> parts = split(text.substr(1), "T");
    // Some libraries write every field, as in P0Y0M1D. Any other number of years or months comes out too long.
    const auto tooLong = kLongestDuration * 1000;
    const auto days = sumOfTerms(parts[0], {{"Y", tooLong}, {"M", tooLong}, {"D", 24h}});
    const auto rest = sumOfTerms(parts.size() == 2 ? parts[1] : "", {{"H", 1h}, {"M", 1min}, {"S", 1s}});
    if (parts.size() > 2 || !days || !rest || *days + *rest > kLongestDuration) return std::nullopt;
    return std::chrono::ceil<Seconds>(*days + *rest);
}

std::string xsdDuration(Seconds duration) {
    return fmt::format("PT{}S", duration.count());
}

std::optional<Milliseconds> parseDuration(std::string_view text) {
    if (trim(text).empty()) return std::nullopt;
    return sumOfTerms(trim(text), {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}});
}

std::string readable(Seconds duration) {
    std::string text;
    for (const TimeUnit& unit : {TimeUnit{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}}) {
        if (duration >= unit.length) text += fmt::format("{}{}", duration / unit.length, unit.name);
        duration %= std::chrono::duration_cast<Seconds>(unit.length);
    }
    return text.empty() ? "0s" : text;
}

std::optional<Seconds> parseClockTime(std::string_view text, std::string_view days) {
    const std::vector<std::string_view> parts = split(text, ":");
    if (parts.size() != 3) return std::nullopt;
    const std::optional<Milliseconds> sum =
        parseDuration(fmt::format("{}d{}h{}m{}s", days, parts[0], parts[1], parts[2]));
    return sum ? std::optional(std::chrono::ceil<Seconds>(*sum)) : std::nullopt;
}

std::string hoursMinutesSeconds(Seconds duration) {
    return fmt::format("{:02}:{:02}:{:02}", duration / 1h, duration % 1h / 1min, duration % 1min / 1s);
}

}  // namespace gridgate
