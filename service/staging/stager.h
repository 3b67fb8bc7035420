// Gives each job that has files to move a thread for its TransferTask, within the site's limits and fairly between
// owners.
#pragma once

#include <future>

#include "service/staging/transfer_task.h"
#include "system/mutex.h"

namespace gridgate {

class Stager {
public:
    Stager(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
           JobFolders& folders, const Delegations& delegations, const Capabilities& capabilities);

    // Interrupts the transfers, and waits for them. The task must have been stopped first.
    void stopTransfers();

    // Since when the job has had a thread. Nothing for a job that is waiting its turn. Any thread may ask.
    std::optional<Time> busySince(const std::string& id) const;

    PeriodicTask& task() { return task_; }

private:
    struct Running {
        JobPtr job;
        Moment began;
        std::promise<std::optional<RetryState>> promise{};
        std::future<std::optional<RetryState>> result = promise.get_future();
        std::jthread thread{};
    };

    // A job that waits to try again keeps no place from others.
    struct Postponed {
        JobPtr job;
        RetryState retry;
        Moment until;
    };

    void step();
    void collectFinished();
    bool isFree(const Job& job) const;
    void startSome(std::vector<JobPtr> jobs, bool movingFiles);
    void startBesideSlowServers();
    void start(const JobPtr& job);

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    JobDocuments& documents_;
    JobFolders& folders_;
    const TransferRules rules_;
    PeriodicTask task_{"staging", {.interval = Milliseconds(500), .idleFactor = 1}, [this] { step(); }};

    // Only the task's thread uses these two.
    std::unordered_map<std::string, Postponed> postponed_;
    std::unordered_map<std::string, Running> running_;

    mutable Mutex mutex_;
    std::unordered_map<std::string, Time> busySince_ GUARDED_BY(mutex_);  // has the same jobs as running_
};

}  // namespace gridgate
