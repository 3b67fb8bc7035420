// Brings the next poll forward when a wrapper starts or ends, so that short jobs do not wait for poll_interval.
//
// It lists the jobs' folders in turn, because inotify does not see what another host writes to a share. The longer a
// job has stayed as it is, the less often its folder is listed.
#pragma once

#include "service/cluster/cluster.h"
#include "service/folders/job_folders.h"
#include "system/mutex.h"

namespace gridgate {

class RecordWatcher {
public:
    RecordWatcher(const TimeSource& clock, const JobTable& jobs, Cluster& cluster, JobFolders& folders)
        : clock_(clock), jobs_(jobs), cluster_(cluster), folders_(folders) {}

    PeriodicTask& task() { return task_; }

private:
    struct Watch {
        JobFolder::Progress progress = JobFolder::Progress::None;
        Moment changed{};
        Moment due{};
        Moment lastStep{};  // in which the job was still followed
    };

    using Group = std::pair<std::string, std::string>;  // an account, and groupOf() its jobs

    void step();
    void look(const std::vector<JobPtr>& jobs);

    const TimeSource& clock_;
    const JobTable& jobs_;
    Cluster& cluster_;
    JobFolders& folders_;
    Mutex mutex_;
    std::unordered_map<std::string, Watch> watches_ GUARDED_BY(mutex_);
    std::set<Group> busy_ GUARDED_BY(mutex_);
    PeriodicTask task_{"watching job folders", {.interval = Milliseconds(100), .idleFactor = 10}, [this] { step(); }};
};

}  // namespace gridgate
