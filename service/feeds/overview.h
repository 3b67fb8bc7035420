// The cluster and its jobs at one moment, whoever owns the jobs. Both feeds are written from this.
#pragma once

#include "service/cluster/cluster.h"
#include "service/jobs/job_table.h"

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
    JobCounts ours{};
    JobCounts outside{};
    std::map<std::string, JobCounts> byVo{};  // of ours; those of no VO are under the empty name
    int64_t queued = 0;                       // the jobs that wait in the scheduler, and are not held
    Seconds waitedInAll{};                    // by those, so far
    Seconds longestWait{};
    int64_t retryingTransfers = 0;

    JobCounts all() const { return JobCounts(ours) += outside; }
};

struct Overview {
    // It goes through all the unfinished jobs that are in memory.
    Overview(const Settings& settings, const Cluster& cluster, const JobTable& jobs, Time now);

    const Settings& settings;
    const Capabilities& capabilities;
    const Time now;
    const std::shared_ptr<const Snapshot> snapshot;
    const std::vector<QueueInfo> queues;  // those that the site offers

    // The unfinished jobs by queue. Those of a queue that is not offered go under the empty name.
    const std::map<std::string, QueueCounts> counts;
};

}  // namespace gridgate::feeds
