// Removes the jobs that ended longer ago than `retention`, with their folders.
//
// A folder that cannot be removed, as for an account that has been deleted, does not keep its job. It is stored as a
// leftover, and tried again until give_up_after.
#pragma once

#include "service/cluster/cluster.h"
#include "service/folders/job_folders.h"
#include "service/jobs/job_documents.h"

namespace gridgate {

class Retention {
public:
    Retention(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs, JobDocuments& documents,
              const Cluster& cluster, JobFolders& folders);

    // Ends the removals that are under way, each after the folder that it has reached.
    void interrupt() { isStopping_ = true; }

    PeriodicTask& task() { return task_; }

private:
    // One account's part of a step.
    struct Chore {
        std::vector<JobPtr> expired;
        std::vector<Leftover> leftovers;
    };

    void step();
    void recordUsageOfOldJobs(const std::vector<JobPtr>& jobs);
    void carryOut(const Chore& chore);

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    JobTable& jobs_;
    JobDocuments& documents_;
    const Cluster& cluster_;
    JobFolders& folders_;
    std::atomic<bool> isStopping_ = false;

    Mutex mutex_;
    std::set<std::string> busyAccounts_ GUARDED_BY(mutex_);
    PeriodicTask task_;
};

}  // namespace gridgate
