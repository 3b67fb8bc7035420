// Numbers the changes to jobs that were submitted outside gridgate. Their ids are stored, so that one which goes
// while the service is down is still reported as removed. For one thread.
#pragma once

#include "service/cluster/cluster.h"
#include "service/jobs/revisions.h"
#include "service/store/store.h"

namespace gridgate {

class OutsideJobs {
public:
    OutsideJobs(const TimeSource& clock, Store& store, const Cluster& cluster);

    // Gives each job of a new poll its revision, and stores which have come and gone. If the store fails, the
    // next call tries again.
    void track(std::vector<OutsideJob>& jobs, const Revisions::Pending& changes);

private:
    struct Known {
        Removal removal;  // as it will be recorded
        bool stored = false;
        bool listed = false;
    };

    void storeComingsAndGoings(const Revisions::Pending& changes);

    const TimeSource& clock_;
    Store& store_;
    const Cluster& cluster_;
    std::unordered_map<std::string, Known> known_;  // by the scheduler's id
};

}  // namespace gridgate
