// Sends a cancel for each job that is Cancelling, and repeats it until the job has left the scheduler. Where a copy of
// the job might still start, it also takes the job's claim. Threads may share it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/folders/job_folders.h"
#include "system/mutex.h"

namespace gridgate {

class Canceller {
public:
    Canceller(const TimeSource& clock, JobTable& jobs, Cluster& cluster, JobFolders& folders);

    // For a copy of the job that must not run: a twin that has lost the claim, or one that landed after the job's end.
    void cancelCopy(const Job& job, const std::string& nativeId);

    // Whether a cancel has reached the job while it was alive.
    bool hasReached(const Job& job) const;

    PeriodicTask& task() { return task_; }

private:
    struct Progress {
        Moment due{};
        bool isBusy = false;
        bool hasReached = false;
        bool isBarred = false;  // its claim is taken, or is being taken
        std::string failure{};
    };

    using Key = std::pair<std::string, std::string>;  // an activity's id, and a native id

    static Key keyOf(const Job& job) { return {job.id, job.nativeId}; }

    void step();
    void send(const std::vector<JobPtr>& jobs);
    void bar(const JobPtr& job);

    const TimeSource& clock_;
    JobTable& jobs_;
    Cluster& cluster_;
    JobFolders& folders_;
    mutable Mutex mutex_;
    std::map<Key, Progress> progress_ GUARDED_BY(mutex_);
    std::map<Key, JobPtr> copies_ GUARDED_BY(mutex_);  // each with its own native id in place of its job's
    PeriodicTask task_{"cancelling jobs", {.interval = Seconds(1), .idleFactor = 1}, [this] { step(); }};
};

}  // namespace gridgate
