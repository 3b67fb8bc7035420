// Finds what is due for removal, and hands it to the JobRemover: jobs that ended longer ago than `retention`, jobs
// whose deletion a restart has interrupted, and folders that could not be removed before.
#pragma once

#include "service/folders/job_remover.h"

namespace gridgate {

class Retention {
public:
    Retention(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
              JobRemover& remover);

    PeriodicTask& task() { return task_; }

private:
    void step();

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    const JobTable& jobs_;
    JobRemover& remover_;
    PeriodicTask task_;
};

}  // namespace gridgate
