// The flags that describe a reservation, or a change to one. Bad input is thrown as Error.
#pragma once

#include "model/reservation_request.h"
#include "xml/element.h"

namespace gridgate::client {

// Times, durations and sizes are as the user typed them.
struct ReservationFlags {
    std::string start{};
    std::string end{};
    std::string duration{};
    std::optional<int64_t> slots{};
    Strings users{};
    Strings identities{};
    bool isForNobodyElse = false;

    // A change cannot have these.
    std::string name{};
    std::string project{};
    std::string provisional{};
    std::optional<int64_t> additionalSlots{};
    Strings hosts{};
    std::optional<int64_t> hostCount{};
    std::string queue{};
    std::string gpus{};  // [MODEL:]N
    std::string memory{};
    std::string swap{};
    std::string architecture{};
    std::string operatingSystem{};
    std::optional<bool> exclusive{};
    Strings groups{};

    bool operator==(const ReservationFlags&) const = default;
};

xml::Element reservationFromFlags(const ReservationFlags& flags);

// From an ARDL file if one is named, and else from the flags.
xml::Element reservationFrom(const std::string& file, const ReservationFlags& flags);

ReservationChange changeFromFlags(const ReservationFlags& flags);

}  // namespace gridgate::client
