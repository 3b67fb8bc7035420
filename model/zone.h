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
    // An IANA name, or none for this host's zone. Throws Error if there is no such zone.
    explicit Zone(const std::string& name = {});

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
