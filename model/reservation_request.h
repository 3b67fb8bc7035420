// What an ARDL document asks for. Two documents mean the same if their requests are equal.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/feature.h"
#include "model/size.h"
#include "model/time.h"

namespace gridgate {

// There is always an end or a duration. Without a start, the window opens as soon as the scheduler allows.
// With both an end and a duration, it asks for the earliest fit.
struct TimeWindow {
    std::optional<Time> start{};
    std::optional<Time> end{};
    std::optional<Seconds> duration{};

    bool operator==(const TimeWindow&) const = default;
};

struct ReservationRequest {
    std::string name;
    std::string project;
    TimeWindow window;
    std::optional<int64_t> slots;  // absent when whole hosts are asked for
    int64_t additionalSlots = 0;
    std::set<std::string> hosts;
    std::optional<MinimumSize> memoryPerHost;
    std::optional<MinimumSize> swapPerHost;
    std::string architecture;
    std::string operatingSystem;
    std::optional<bool> exclusive;
    std::set<std::string> users;
    std::set<std::string> groups;

    bool operator==(const ReservationRequest&) const = default;
};

Features featuresOf(const ReservationRequest& request);

}  // namespace gridgate
