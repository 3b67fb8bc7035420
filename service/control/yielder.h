// Makes running jobs yield: takes them off their hosts, and leaves them held. Threads may share it.
//
// A yield has stages, and each is stored, so a restart goes on where it was. The job is warned through a file in its
// folder, which makes its wrapper send SIGUSR1. When its program has ended, or the grace is over, the scheduler is told
// to requeue and hold it. A job that yielded for another is released again once the other has started.
#pragma once

#include "service/control/job_control.h"
#include "service/folders/job_folders.h"
#include "service/jobs/job_documents.h"

namespace gridgate {

class Yielder {
public:
    Yielder(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
            Cluster& cluster, JobFolders& folders, const JobControl& control);

    // Stores the request, and answers once for each id. The backend must be able to requeue. A suspended job has to be
    // resumed before it can checkpoint, so with a grace it yields only if `mayResume`. Throws Error if the job to yield
    // for is unknown, is one of these, or needs no room.
    std::vector<JobAnswer> ask(const Strings& ids, const Yield& terms, bool mayResume = true);

    PeriodicTask& task() { return task_; }

private:
    struct Round;

    // What a job's folder last showed.
    struct FolderState {
        bool isBeingRead = false;
        bool wasWarned = false;
        bool hasYielded = false;
    };

    void checkOtherJob(const Strings& ids, const std::string& otherId) const;
    std::optional<std::string> obstacleFor(const Job& job, const Yield& terms, bool mayResume) const;
    void track(const std::vector<JobPtr>& jobs);
    void step();
    std::vector<JobPtr> underWay();
    void advance(const JobPtr& job, Round& round);
    void warn(const JobPtr& job, Round& round);
    FolderState folderStateOf(const JobPtr& job);
    void commit(Round& round) const;
    void send(JobAction action, const std::vector<JobPtr>& jobs, Round& round);

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    JobDocuments& documents_;
    Cluster& cluster_;
    JobFolders& folders_;
    const JobControl& control_;
    std::map<std::string, Moment> backoffUntil_;  // by job, after a command has failed; for the task's thread

    Mutex mutex_;
    std::set<std::string> ids_ GUARDED_BY(mutex_);  // of the jobs that have a yield
    std::map<std::string, FolderState> folderStates_ GUARDED_BY(mutex_);
    PeriodicTask task_{"yielding", {.interval = Milliseconds(500), .idleFactor = 2}, [this] { step(); }};
};

}  // namespace gridgate
