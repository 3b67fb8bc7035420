// Notices running jobs whose CPU time has stopped growing. Threads may share it, but only one may sample.
#pragma once

#include "service/cluster/cluster.h"
#include "system/mutex.h"

namespace gridgate::health {

class CpuWatch {
public:
    CpuWatch(const Settings& settings, const TimeSource& clock, Cluster& cluster)
        : settings_(settings), clock_(clock), cluster_(cluster) {}

    // Runs at most one command, and that only a few times within the rule's age.
    void sample(const ListedJobs& jobs);

    // For how long the job's CPU time has hardly grown. Zero for a job that has not been sampled.
    Seconds idleTimeOf(const std::string& nativeId) const;

private:
    struct Use {
        CpuUse cpu{};  // when it last grew
        Moment grew{};
        Moment sampled{};
    };

    const Settings& settings_;
    const TimeSource& clock_;
    Cluster& cluster_;
    Moment sampled_{};
    mutable Mutex mutex_;
    std::unordered_map<std::string, Use> uses_ GUARDED_BY(mutex_);
};

}  // namespace gridgate::health
