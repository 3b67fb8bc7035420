#include "model/zone.h"

#include <date/tz.h>

#include <sstream>

#include "model/error.h"
#include "model/text.h"

namespace gridgate {

Zone::Zone(const std::string& name) try : zone_(name.empty() ? date::current_zone() : date::locate_zone(name)) {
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
    std::istringstream in(join(words(text), " "));
    date::local_seconds local;
    std::string rest;
    in >> date::parse(pattern, local);
    if (in.fail() || in >> rest) return std::nullopt;
    return zone_->to_sys(local, date::choose::earliest);
}

bool Zone::isAmbiguous(Time time) const {
    return zone_->get_info(zone_->to_local(time)).result == date::local_info::ambiguous;
}

}  // namespace gridgate
