// Finds what is due for removal, and hands it to the JobRemover: jobs that ended longer ago than `retention`, jobs
// whose deletion a restart has interrupted, and folders that could not be removed before.
#pragma once

#include "service/folders/job_remover.h"

namespace gridgate {

class Retention {
public:
    Retention(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs, JobRemover& remover);

    PeriodicTask& task() { return task_; }

private:
    void step();
    void recordOldJobs();
    std::vector<JobPtr> nextDue();

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    const JobTable& jobs_;
    JobRemover& remover_;
    std::atomic<int64_t> position_ = 0;  // a sequence number, while more jobs are due than one step takes
    PeriodicTask task_;
};

}  // namespace gridgate
