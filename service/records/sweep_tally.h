// The count of a sweep's members by state, from which the sweep's own state follows.
#pragma once

#include <map>

#include "service/records/job.h"

namespace gridgate {

class SweepTally {
public:
    // Counts that many members like this one: +1 for a member's new state, and -1 for the one that it replaces.
    void count(const Job& member, int64_t number);

    // Sets the sweep's state, reason and times. It has ended once all the members that were counted have.
    void describe(Job& sweep) const;

private:
    Outcome outcomeOfAll(int64_t members) const;

    std::map<SubState, int64_t> unfinished_;
    std::map<Outcome, int64_t> ended_;
    std::optional<Time> firstStart_;
    std::optional<Time> lastEnd_;
};

}  // namespace gridgate
