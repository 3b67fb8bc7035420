// What is left of a job that has gone from the list.
#pragma once

#include "model/info.h"

namespace gridgate {

// For clients that follow changes.
struct Removal {
    int64_t revision = 0;
    RemovedJob job{};
    std::string owner{};  // an activity's identity, or the account of a job that was submitted outside gridgate
    std::optional<Outcome> outcome{};  // a listener may hear of the removal before it has heard of the end

    static void members(auto& self, auto&& visit) {
        visit("Revision", self.revision);
        RemovedJob::members(self.job, visit);
        visit("Owner", self.owner);
        visit("Outcome", self.outcome);
    }
};

// What is left of a removed job or sweep for as long as the scheduler may still list it.
struct Tombstone {
    std::string id{};
    std::string account{};
    Time removed{};

    static void members(auto& self, auto&& visit) {
        visit("Id", self.id);
        visit("Account", self.account);
        visit("Removed", self.removed);
    }
};

// A client that stays away for longer must list the jobs afresh.
constexpr std::chrono::days kRemovalsKept(7);

}  // namespace gridgate
