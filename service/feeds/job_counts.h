// How many jobs each queue has in each state, whoever owns them.
#pragma once

#include "service/core/context.h"

namespace gridgate::feeds {

struct JobCounts {
    int64_t running = 0;
    int64_t suspended = 0;
    int64_t waiting = 0;      // in the scheduler, held ones included
    int64_t unsubmitted = 0;  // in gridgate
    int64_t staging = 0;
    int64_t unknown = 0;

    int64_t total() const { return running + suspended + waiting + unsubmitted + staging; }
    JobCounts& operator+=(const JobCounts& other);
};

struct QueueCounts {
    JobCounts ours;
    JobCounts outside;

    JobCounts all() const { return JobCounts(ours) += outside; }
};

// Only unfinished jobs count. Those of a queue that is not among `queues` go under the empty name.
std::map<std::string, QueueCounts> countJobs(const Context& context, const Snapshot& snapshot,
                                             const std::vector<QueueInfo>& queues);

}  // namespace gridgate::feeds
