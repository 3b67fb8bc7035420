#include "backends/lsf/formats.h"

#include <fmt/core.h>

#include <cmath>

namespace gridgate::lsf {
namespace {

// Clocks differ, and the zone may be set wrongly; neither should move a date by a year.
constexpr Seconds kClockSlack = std::chrono::days(1);

// An estimate is still listed when it has been missed.
constexpr Seconds kMostOverdue = std::chrono::days(60);

// 29 February may be eight years away.
constexpr int kYearsToTry = 9;

std::string_view withoutMark(std::string_view text) {
    text = trim(text);
    if (text.starts_with('*')) text.remove_prefix(1);
    if (text.ends_with('*')) text.remove_suffix(1);
    return text;
}

std::optional<Time> searchYears(const Zone& zone, Time bound, int direction, const std::string& pattern,
                                std::string_view text) {
    const int first = parseNumber<int>(zone.format("%Y", bound)).value_or(0);
    for (int i = 0; i < kYearsToTry; ++i) {
        const std::optional<Time> time =
            zone.parse(("%Y " + pattern).c_str(), fmt::format("{} {}", first + i * direction, text));
        if (time && (direction > 0 ? *time >= bound : *time <= bound)) return time;
    }
    return std::nullopt;
}

// A last letter says whether the time is an estimate or a limit. Some sites add seconds and the year.
std::optional<Time> jobDate(const Zone& zone, Time bound, int direction, std::string_view text) {
    Strings parts = words(text);
    if (!parts.empty() && parts.back().size() == 1) parts.pop_back();
    if (parts.size() < 3) return std::nullopt;
    const std::string pattern = split(parts[2], ":").size() == 3 ? "%b %d %T" : "%b %d %R";
    if (parts.size() > 3) return zone.parse((pattern + " %Y").c_str(), join(parts, " "));
    return searchYears(zone, bound, direction, pattern, join(parts, " "));
}

}  // namespace

void Fields::add(const std::string& name, std::string_view value) {
    if (!trim(value).empty() && trim(value) != "-") values_.try_emplace(name, trim(value));
}

std::string Fields::operator[](const std::string& name) const {
    const auto found = values_.find(name);
    return found == values_.end() ? "" : found->second;
}

Fields underHeadings(const Strings& headings, const Strings& row) {
    Fields fields;
    for (size_t i = 0; i < std::min(headings.size(), row.size()); ++i) {
        const bool isLast = i + 1 == headings.size();
        fields.add(headings[i], isLast ? join({row.begin() + static_cast<ptrdiff_t>(i), row.end()}, " ") : row[i]);
    }
    return fields;
}

std::vector<Fields> hostTable(std::string_view text) {
    std::vector<Fields> rows;
    Strings headings;
    for (const std::string_view line : split(text, "\n")) {
        const Strings row = words(line);
        if (row.size() < 2) continue;
        if (row.front() == "HOST_NAME") {
            headings = row;
        } else if (!headings.empty() && madeOf(row.front(), "._-@")) {
            rows.push_back(underHeadings(headings, row));
        }
    }
    return rows;
}

std::optional<double> amountIn(std::string_view text) {
    const std::optional<double> amount = parseNumber<double>(withoutMark(text));
    return amount >= 0 && std::isfinite(*amount) ? amount : std::nullopt;
}

std::optional<int64_t> countIn(std::string_view text) {
    return parseNumber<uint32_t>(text);
}

std::optional<Bytes> sizeIn(std::string_view text) {
    text = withoutMark(text);
    const size_t unitAt = text.find_first_not_of("0123456789. ");
    if (unitAt == std::string_view::npos) return amountIn(text) == 0 ? std::optional(Bytes{}) : std::nullopt;
    if (!isAmong(lowerCase(text.substr(unitAt + 1)), Strings{"", "b", "bytes"})) return std::nullopt;
    const std::optional<Bytes> size = parseSize(text.substr(0, unitAt + 1));
    return size < Bytes{int64_t{1} << 60} ? size : std::nullopt;  // so that two can be added
}

std::optional<Seconds> durationIn(std::string_view text) {
    const Strings parts = words(text);
    if (parts.empty()) return std::nullopt;
    if (contains(parts[0], ":")) return parseClockTime(parts[0]);
    if (parts.size() < 2 || !amountIn(parts[0])) return std::nullopt;
    const std::optional<Milliseconds> length = parseDuration(parts[0] + parts[1].front());
    return length ? std::optional(std::chrono::round<Seconds>(*length)) : std::nullopt;
}

std::optional<Time> Calendar::latestUpTo(Time bound, const std::string& pattern, std::string_view text) const {
    return searchYears(zone, bound, -1, pattern, text);
}

std::optional<Time> Calendar::earliestFrom(Time bound, const std::string& pattern, std::string_view text) const {
    return searchYears(zone, bound, 1, pattern, text);
}

std::optional<Time> Calendar::past(std::string_view text) const {
    return jobDate(zone, now + kClockSlack, -1, text);
}

std::optional<Time> Calendar::expected(std::string_view text, std::optional<Time> after) const {
    return jobDate(zone, std::max(after.value_or(Time()) - kClockSlack, now - kMostOverdue), 1, text);
}

}  // namespace gridgate::lsf
