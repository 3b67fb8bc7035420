// The unfinished jobs, sorted by what they wait for, and the limits on their numbers. JobTable guards it.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "config/settings.h"
#include "service/core/job.h"

namespace gridgate {

class JobQueues {
public:
    using Filter = std::function<bool(const Job&)>;

    explicit JobQueues(const Limits& limits) : limits_(limits) {}

    // `sign` is +1 for a job's new state, and -1 for the one that it replaces.
    void enter(const JobPtr& job, int sign);

    // Throws Error at a limit. A negative number gives the room back.
    void takeRoom(const std::string& owner, int64_t jobs);

    // JobTable's functions of the same names.
    std::vector<JobPtr> followed() const;
    std::vector<JobPtr> nextToSubmit(size_t most, const std::set<std::string>& ownersToSkip, int64_t membersAtOnce);
    std::vector<JobPtr> nextToStage(int64_t mostOfEach, const Filter& isFree) const;
    std::vector<JobPtr> awaitingFiles(Time acceptedBy) const;
    std::string whyHeldBack(const Job& job) const;

private:
    using InOrder = std::map<int64_t, JobPtr>;

    struct Owned {
        InOrder waiting;
        InOrder transferring;
        InOrder tidying;
        int64_t followed = 0;
        int64_t unfinished = 0;
    };

    InOrder* queueFor(const Job& job, Owned& owned);

    const Limits& limits_;
    InOrder followed_;
    InOrder waitingInReservations_;
    InOrder awaitingFiles_;
    std::map<std::string, Owned> byOwner_;
    std::string lastOwnerServed_;
    int64_t unfinished_ = 0;
};

}  // namespace gridgate
