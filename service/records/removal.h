// What is left of a job that has gone from the list, for clients that follow changes.
#pragma once

#include "model/info.h"

namespace gridgate {

struct Removal {
    int64_t revision = 0;
    RemovedJob job{};
    std::string owner{};  // an activity's identity, or the account of a job that was submitted outside gridgate

    static void members(auto& self, auto&& visit) {
        visit("Revision", self.revision);
        RemovedJob::members(self.job, visit);
        visit("Owner", self.owner);
    }
};

// A client that stays away for longer must list the jobs afresh.
constexpr std::chrono::days kRemovalsKept(7);

}  // namespace gridgate
