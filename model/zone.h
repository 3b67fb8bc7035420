// A time zone, for schedulers that read and print times without one. Immutable; threads may share it.
#pragma once

#include <optional>
#include <string>

#include "model/time.h"

namespace date {
class time_zone;  // NOLINT(readability-identifier-naming): the library's name
}

namespace gridgate {

class Zone {
public:
    // An IANA name. Without one it is the zone that TZ names, or else this host's. Throws Error if there is none.
    explicit Zone(const std::string& name = {});

    // A warning, if TZ is set to something that Zone() cannot follow.
    static std::optional<std::string> whyVariableIsUnused();

    std::string name() const;

    // Patterns are those of strftime.
    std::string format(const char* pattern, Time time) const;

    // Of a time that occurs twice when summer time ends, gives the first.
    std::optional<Time> parse(const char* pattern, std::string_view text) const;

    // Whether clocks in this zone show the same at another moment too.
    bool isAmbiguous(Time time) const;

private:
    const date::time_zone* zone_;
};

}  // namespace gridgate
