#include "model/zone.h"

#include <date/tz.h>

#include <clocale>
#include <ctime>

#include "model/error.h"
#include "model/text.h"

namespace gridgate {

namespace {

// Null if TZ is not set, or is a rule or a path and not a zone's name.
const date::time_zone* zoneOfVariable() {
    const char* variable = std::getenv("TZ");
    if (variable == nullptr) return nullptr;
    try {
        return date::locate_zone(variable + (*variable == ':' ? 1 : 0));
    } catch (const std::runtime_error&) {
        return nullptr;
    }
}

const date::time_zone* zoneNamed(const std::string& name) {
    if (!name.empty()) return date::locate_zone(name);
    const date::time_zone* zone = zoneOfVariable();
    return zone != nullptr ? zone : date::current_zone();
}

}  // namespace

std::optional<std::string> Zone::whyVariableIsUnused() {
    const char* variable = std::getenv("TZ");
    if (variable == nullptr || zoneOfVariable() != nullptr || isAmong(variable, Strings{"", ":/etc/localtime"}))
        return std::nullopt;
    return fmt::format(
        "TZ is \"{}\", which is not a name such as Europe/Warsaw, so this host's zone is used; set timezone",
        excerpt(variable));
}

Zone::Zone(const std::string& name) try : zone_(zoneNamed(name)) {
} catch (const std::runtime_error&) {
    if (name.empty()) fail(ErrorKind::Invalid, "cannot tell this host's time zone; set timezone in the configuration");
    fail(ErrorKind::Invalid, "there is no time zone \"{}\"; use a name such as Europe/Warsaw", excerpt(name));
}

std::string Zone::name() const {
    return zone_->name();
}

std::string Zone::format(const char* pattern, Time time) const {
    return date::format(pattern, zone_->to_local(time));
}

std::optional<Time> Zone::parse(const char* pattern, std::string_view text) const {
    // Not the date library's parser, which computes with fields that it has failed to read.
    static const locale_t english = ::newlocale(LC_ALL_MASK, "C", nullptr);
    const std::string plain(trim(text));
    std::tm fields{};
    if (::strptime_l(plain.c_str(), pattern, &fields, english) != plain.c_str() + plain.size()) return std::nullopt;
    const int year = fields.tm_year + 1900;
    const std::optional<Time> asIfUtc = parseTime(fmt::format(
        "{}-{}-{}T{}:{}:{}Z", year, fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec));
    // The bounds leave room for an offset and the longest duration, within the years of four digits.
    if (!asIfUtc || year < 1000 || year >= 9000) return std::nullopt;
    return zone_->to_sys(date::local_seconds(asIfUtc->time_since_epoch()), date::choose::earliest);
}

bool Zone::isAmbiguous(Time time) const {
    return zone_->get_info(zone_->to_local(time)).result == date::local_info::ambiguous;
}

}  // namespace gridgate
