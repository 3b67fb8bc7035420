#include "backends/lsf/reservation_parser.h"

#include <fmt/core.h>

#include "backends/lsf/reservation_command.h"

namespace gridgate::lsf {
namespace {

constexpr Seconds kDay = std::chrono::days(1);

// With -w there are blanks around the / of "used/total".
Strings reservationWords(std::string_view line) {
    Strings parts;
    for (const std::string_view part : split(line, "/")) parts.emplace_back(trim(part));
    return words(join(parts, "/"));
}

// "month/day/hour/minute" twice. LSF drops a reservation when it ends, so the end is not long past.
std::optional<Interval> singleWindow(std::string_view from, std::string_view to, const Calendar& calendar) {
    const auto withYear = [&](std::string_view text) { return calendar.zone.parse("%Y/%m/%d/%H/%M", text); };
    std::optional<Time> end = withYear(to);
    if (!end) end = calendar.earliestFrom(calendar.now - kDay, "%m/%d/%H/%M", to);
    if (!end) return std::nullopt;
    std::optional<Time> start = withYear(from);
    if (!start) start = calendar.latestUpTo(*end, "%m/%d/%H/%M", from);
    return start ? std::optional(Interval{*start, *end}) : std::nullopt;
}

// The moments around now that match "hour" or "[day:]hour:minute", where Sunday is 0, in order.
std::vector<Time> occurrences(std::string_view text, const Calendar& calendar) {
    const bool isWeekly = split(text, ":").size() == 3;
    const std::string_view clock = text.substr(isWeekly ? text.find(':') + 1 : 0);
    std::vector<Time> times;
    for (Time day = calendar.now - 8 * kDay; day <= calendar.now + 8 * kDay; day += kDay / 2) {
        if (isWeekly && calendar.zone.format("%w", day) != split(text, ":").front()) continue;
        const std::string date = calendar.zone.format("%F", day);
        if (const auto time =
                calendar.zone.parse("%F %R", fmt::format("{} {}{}", date, clock, contains(clock, ":") ? "" : ":0")))
            times.push_back(*time);
    }
    return times;
}

std::optional<Interval> recurringWindow(std::string_view from, std::string_view to, const Calendar& calendar) {
    const std::vector<Time> ends = occurrences(to, calendar);
    const auto end = std::ranges::upper_bound(ends, calendar.now);
    if (end == ends.end()) return std::nullopt;
    const std::vector<Time> starts = occurrences(from, calendar);
    const auto later = std::ranges::lower_bound(starts, *end);
    return later == starts.begin() ? std::nullopt : std::optional(Interval{*(later - 1), *end});
}

std::optional<Interval> windowIn(std::string_view word, const Calendar& calendar) {
    if (word.ends_with('*')) word.remove_suffix(1);
    const std::vector<std::string_view> ends = split(word, "-");
    if (ends.size() != 2 || word.find_first_not_of("0123456789/:-") != std::string_view::npos) return std::nullopt;
    return contains(word, "/") ? singleWindow(ends[0], ends[1], calendar) : recurringWindow(ends[0], ends[1], calendar);
}

// "host:used/total"
std::optional<HostSlots> slotsIn(std::string_view word) {
    const std::vector<std::string_view> parts = split(word, ":");
    if (parts.size() != 2 || !madeOf(parts[0], "._-@") || !contains(parts[1], "/")) return std::nullopt;
    return HostSlots{std::string(parts[0]), countIn(split(parts[1], "/").back())};
}

// Columns are told apart by their form, since any of them may be blank on the lines after the first.
void addColumns(const Strings& columns, const std::string& type, const Calendar& calendar, ReservationInfo& info) {
    for (const std::string& word : columns) {
        if (const std::optional<HostSlots> slots = slotsIn(word)) {
            info.resources.push_back(*slots);
        } else if (const std::optional<Interval> window = windowIn(word, calendar)) {
            info.startTime = window->start;
            info.endTime = window->end;
        } else if (&word == columns.data() && type != "sys") {
            for (std::string_view name : split(word, ",")) {
                const bool isGroup = type == "group" || name.ends_with('/');
                if (name.ends_with('/')) name.remove_suffix(1);
                if (madeOf(name, "._-@$")) (isGroup ? info.groups : info.users).emplace_back(name);
            }
        }
    }
}

}  // namespace

std::optional<std::string> parseNewReservation(std::string_view text) {
    for (const std::string_view line : split(text, "\n")) {
        Strings row = words(line);
        if (row.size() != 4 || row[0] != "Reservation" || !row[3].starts_with("created")) continue;
        std::erase_if(row[1], [](char c) { return c == '"' || c == '<' || c == '>'; });
        if (madeOf(row[1], "._-#@")) return row[1];
    }
    return std::nullopt;
}

Parsed<SchedulerReservation> parseReservations(std::string_view text, const Calendar& calendar) {
    Parsed<SchedulerReservation> parsed{.saysEmpty = contains(lowerCase(text), "no reservation")};
    std::string type;  // of the record that further lines belong to
    bool inTable = false;
    for (const std::string_view line : split(text, "\n")) {
        const Strings row = reservationWords(line);
        if (row.empty()) continue;
        if (row[0] == "RSVID") {
            inTable = true;
        } else if (line.starts_with(' ') || line.starts_with('\t')) {
            if (!type.empty()) addColumns(row, type, calendar, parsed.records.back().info);
        } else if (inTable && row.size() >= 4 && madeOf(row[0], "._-#@$") && isAmong(row[1], words("user group sys"))) {
            type = row[1];
            SchedulerReservation& added = parsed.records.emplace_back();
            added.info.reservationName = row[0];
            if (row[0].starts_with(kReservationPrefix)) added.tag = row[0].substr(kReservationPrefix.size());
            addColumns({row.begin() + 2, row.end()}, type, calendar, added.info);
        } else {
            type.clear();
            if (inTable) parsed.unreadable.emplace_back(line);
        }
    }
    parsed.saysEmpty = parsed.saysEmpty || (inTable && parsed.records.empty() && parsed.unreadable.empty());
    return parsed;
}

}  // namespace gridgate::lsf
