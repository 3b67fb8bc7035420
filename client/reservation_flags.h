// The ARDL that `reserve` makes of its flags. Bad input is thrown as Error.
#pragma once

#include <optional>

#include "model/text.h"
#include "xml/element.h"

namespace gridgate::client {

// Times and durations are as the user typed them.
struct ReservationFlags {
    std::string name;
    std::string start;
    std::string end;
    std::string duration;
    std::optional<int64_t> slots;

    bool any() const { return !(name + start + end + duration).empty() || slots; }
};

xml::Element reservationFromFlags(const ReservationFlags& flags);

}  // namespace gridgate::client
