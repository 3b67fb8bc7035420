// Lets a job go on when the files that it awaits have been uploaded, and ends a job that has waited too long for them.
#pragma once

#include "model/backoff.h"
#include "service/folders/job_folders.h"
#include "service/jobs/job_documents.h"

namespace gridgate {

class UploadWatch {
public:
    UploadWatch(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
                JobFolders& folders);

    // A file has been uploaded to this job or sweep, so its folder is worth a look. Any thread may call it.
    void noteUpload(const JobPtr& job);

    PeriodicTask& task() { return task_; }

private:
    void lookSoonAt(const std::vector<JobPtr>& jobs);
    void step();
    void lookAt(const JobPtr& whole, Time lastOverdue);

    // Gives the fault of the site that has kept it from telling, if any.
    std::optional<std::string> lookAtAll(const Job& whole, Time lastOverdue, bool givesUp) const;
    JobEvent look(const Job& job, bool isOverdue, std::map<Path, bool>& seen) const;

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    JobDocuments& documents_;
    JobFolders& folders_;

    // A sweep stands for its members in these three.
    Mutex mutex_;
    std::set<std::string> touched_ GUARDED_BY(mutex_);
    std::set<std::string> busy_ GUARDED_BY(mutex_);
    std::map<std::string, Backoff> faults_ GUARDED_BY(mutex_);

    PeriodicTask task_{"looking for uploads", {.interval = Seconds(1), .idleFactor = 2}, [this] { step(); }};
};

}  // namespace gridgate
