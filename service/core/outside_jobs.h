// Numbers the changes to jobs that were submitted outside gridgate. Their ids are stored, so that one which goes
// while the service is down is still reported as removed. For one thread.
#pragma once

#include "service/core/context.h"

namespace gridgate {

class OutsideJobs {
public:
    explicit OutsideJobs(const Context& context);

    // Gives each job of a new poll its revision, and stores what has come and gone.
    void track(std::vector<OutsideJob>& jobs, const Revisions::Pending& changes);

private:
    struct Known {
        Removal removal;  // as it will be recorded
        bool stored = false;
        bool listed = false;
    };

    void storeComingsAndGoings(const Revisions::Pending& changes);

    const Context& context_;
    std::unordered_map<std::string, Known> known_;  // by the scheduler's id
};

}  // namespace gridgate
