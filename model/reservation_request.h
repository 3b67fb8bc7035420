// What an ARDL document asks for. Two documents mean the same if their requests are equal.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "model/feature.h"
#include "model/size.h"
#include "model/text.h"
#include "model/time.h"

namespace gridgate {

// A reservation's end is rounded up and stored, and a time after the year 9999 could not be read back.
constexpr Time kLatestEnd = std::chrono::sys_days(std::chrono::year(9999) / 1 / 1);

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
    std::optional<Seconds> provisional;  // it lapses after this long, unless it is confirmed
    std::optional<int64_t> slots;        // absent when whole hosts are asked for
    int64_t additionalSlots = 0;
    std::set<std::string> hosts;
    std::optional<MinimumSize> memoryPerHost;
    std::optional<MinimumSize> swapPerHost;
    std::string architecture;
    std::string operatingSystem;
    std::optional<bool> exclusive;
    std::set<std::string> users;
    std::set<std::string> groups;
    std::set<std::string> identities;
    std::string queue;
    std::optional<int64_t> hostCount;  // each has an even share of the slots and the GPUs
    std::optional<int64_t> gpus;
    std::string gpuModel;

    // No scheduler can be asked for these as they stand, so gridgate chooses hosts that have them.
    bool needsPlacing() const { return hostCount || gpus; }

    bool operator==(const ReservationRequest&) const = default;
};

// What is to become of a reservation. What is absent stays as it is. A new start alone keeps the length.
struct ReservationChange {
    std::optional<Time> start{};
    std::optional<Time> end{};
    std::optional<Seconds> duration{};
    std::optional<int64_t> slots{};
    std::optional<Strings> users{};  // these two replace the whole list
    std::optional<Strings> identities{};
    std::optional<bool> confirms{};

    static void members(auto& self, auto&& visit) {
        visit("StartTime", self.start);
        visit("EndTime", self.end);
        visit("Duration", self.duration);
        visit("Slots", self.slots);
        visit("Users", self.users);
        visit("Identities", self.identities);
        visit("Confirm", self.confirms);
    }

    bool operator==(const ReservationChange&) const = default;
};

// Whether it is safe as an argument of an operator's command.
inline bool isAccountName(std::string_view name) {
    return madeOf(name, "._-@") && !name.starts_with('-');
}

Features featuresOf(const ReservationRequest& request);

}  // namespace gridgate
