// Unblocks a job when the jobs that it depends on have ended as it needs, and its sweep has room for it under
// MaxRunning. It ends the job as NotRun when one that had to succeed has not.
//
// All that it knows follows from the stored jobs, and is worked out again at a start. That is enough because a job that
// is depended on is kept for as long as it is needed. The end of a job costs one look at each job that waits for it.
#pragma once

#include "service/jobs/job_table.h"
#include "system/periodic_task.h"

namespace gridgate {

class Sequencer {
public:
    explicit Sequencer(JobTable& jobs);

    PeriodicTask& task() { return task_; }

private:
    struct Waiter {
        std::string id;
        bool needsSuccess;
    };

    // The members of a sweep that has a MaxRunning.
    struct Places {
        int64_t most = 0;
        std::set<std::string> taken{};
        std::map<int64_t, std::string> wanted{};  // in order of arrival
    };

    void step();
    void noteEnd(const Job& job);
    void noteBlocked(const Job& job);
    void judge(const Waiter& waiter, const std::string& earlierId, const Job* earlier);
    void offer(const Job& job);
    void fillPlaces(const std::string& sweep);
    void settle(const std::string& id, JobEvent event);

    JobTable& jobs_;
    std::atomic<bool> hasWaiters_ = false;

    Mutex mutex_;
    std::vector<JobPtr> news_ GUARDED_BY(mutex_);

    // Only the task's thread uses these. A blocked job is always in memory.
    std::deque<JobPtr> unread_;
    std::unordered_map<std::string, int64_t> endsLeft_;             // by blocked job
    std::unordered_map<std::string, std::vector<Waiter>> waiters_;  // by the job that they wait for
    std::unordered_map<std::string, Places> places_;                // by sweep
    std::set<std::string> sweepsToFill_;
    std::vector<JobChange> changes_;  // that are yet to be stored

    PeriodicTask task_{"following dependencies", {.interval = Seconds(1)}, [this] { step(); }};
};

}  // namespace gridgate
