// When there is room: for a reservation, and for a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/time.h"

namespace gridgate {

// The time that is searched. Without a start it is from now.
struct Span {
    std::optional<Time> from{};
    std::optional<Time> until{};

    static void members(auto& self, auto&& visit) {
        visit("From", self.from);
        visit("Until", self.until);
    }
};

// How far a search without an end looks for starts.
constexpr Seconds kUsualSpan = std::chrono::days(30);

// The reservation fits anywhere inside this.
struct Window {
    Time start{};
    Time end{};

    static void members(auto& self, auto&& visit) {
        visit("StartTime", self.start);
        visit("EndTime", self.end);
    }

    bool operator==(const Window&) const = default;
};

// Two windows overlap where a reservation would fit in each, but on different hosts, and so not across both.
struct Availability {
    std::vector<Window> windows{};  // earliest first
    std::optional<bool> isStale{};  // never false

    static void members(auto& self, auto&& visit) {
        visit("Windows", self.windows);
        visit("Stale", self.isStale);
    }
};

// A guess at when a job would start if it were submitted now.
struct StartEstimate {
    std::optional<Time> start{};  // absent if it depends on jobs that have no time limit
    int64_t waitingJobs = 0;      // ahead of it
    std::string reason{};
    std::string activityId{};  // of the job that the caller has already submitted with the idempotency key

    static void members(auto& self, auto&& visit) {
        visit("EstStartTime", self.start);
        visit("WaitingJobs", self.waitingJobs);
        visit("Reason", self.reason);
        visit("ActivityID", self.activityId);
    }
};

}  // namespace gridgate
