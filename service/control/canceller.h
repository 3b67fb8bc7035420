// Sends a cancel for each job that is Cancelling, and repeats it until the job has left the scheduler. Where a copy of
// the job might still start, it also takes the job's claim. Threads may share it.
//
// A scheduler gives a running job some time between SIGTERM and SIGKILL, and a second cancel may start that time anew,
// as in PBS. So once the scheduler has taken a cancel for a job that runs, the pauses are long, and they grow.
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

    // Why the last cancel for the job failed. Empty if it did not.
    std::string failureOf(const Job& job) const;

    PeriodicTask& task() { return task_; }

private:
    struct Progress {
        Moment due{};
        bool isBusy = false;
        int timesTaken = 0;  // by the scheduler, while the job was alive
        Moment lastTaken{};
        bool isBarred = false;  // its claim is taken, or is being taken
        std::string failure{};
    };

    using Key = std::pair<std::string, std::string>;  // an activity's id, and a native id

    static Key keyOf(const Job& job) { return {job.id, job.nativeId}; }

    static bool isLeftToDie(const Job& job, const JobInfo& listed, const Progress& progress, Moment now);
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
