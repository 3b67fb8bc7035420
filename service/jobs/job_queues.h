// The unfinished jobs, sorted by what they wait for, and the limits on their numbers. JobTable guards it.
#pragma once

#include <functional>
#include <map>

#include "config/settings.h"
#include "service/jobs/waiting_lines.h"

namespace gridgate {

class JobQueues {
public:
    using Filter = std::function<bool(const Job&)>;

    explicit JobQueues(const Settings& settings) : settings_(settings), lines_(settings) {}

    WaitingLines& lines() { return lines_; }
    const WaitingLines& lines() const { return lines_; }

    // Counts that many jobs like this one against the limits, whether or not they are in memory.
    void count(const Job& job, int64_t number);

    // For the jobs in memory. `sign` is +1 for a job's new state, and -1 for the one that it replaces.
    void enter(const JobPtr& job, int sign);

    // Counts jobs that are about to be added. Throws a LimitReached Error at a limit. A negative number gives the room
    // back.
    void takeRoom(const std::string& owner, const std::string& vo, int64_t jobs);

    // JobTable's functions of the same names.
    std::vector<JobPtr> followed() const;
    std::vector<JobPtr> cancelling() const;
    std::vector<JobPtr> nextToStage(int64_t mostOfEach, const Filter& isFree) const;
    std::vector<JobPtr> awaitingFiles(Time acceptedBy) const;

private:
    struct Owned {
        JobsInOrder transferring;
        JobsInOrder tidying;

        int64_t unfinished = 0;
        std::map<std::string, int64_t> unfinishedByVo;
    };

    JobsInOrder* queueFor(const Job& job, Owned& owned);

    void count(const std::string& owner, const std::string& vo, int64_t jobs);

    const Settings& settings_;
    JobsInOrder followed_;
    JobsInOrder cancelling_;
    WaitingLines lines_;
    JobsInOrder awaitingFiles_;
    std::map<std::string, Owned> byOwner_;

    int64_t unfinished_ = 0;
    std::map<std::string, int64_t> unfinishedByVo_;
};

}  // namespace gridgate
