// Cancels, deletes, holds, releases, suspends and resumes jobs. It checks no rights: the API has done that. Threads may
// share it.
//
// Each function gives one answer for each id, in order. A sweep's id stands for its members. An Error is thrown only if
// the whole request fails, as when the store does.
#pragma once

#include "model/error.h"
#include "service/cluster/cluster.h"
#include "service/folders/job_folders.h"
#include "service/jobs/job_waits.h"

namespace gridgate {

struct JobAnswer {
    JobPtr job{};  // as it is afterwards; null for an unknown id
    std::optional<Error> error{};
};

class JobControl {
public:
    JobControl(JobTable& jobs, JobWaits& waits, Cluster& cluster, JobFolders& folders)
        : jobs_(jobs), waits_(waits), cluster_(cluster), folders_(folders) {}

    // Changes nothing.
    std::vector<JobAnswer> look(const Strings& ids) const;

    // Returns once the request is stored, and leaves the rest to the Canceller. A job that had ended in another way
    // gets a WrongState error.
    std::vector<JobAnswer> cancel(const Strings& ids, const std::string& reason) const;

    // Cancels the jobs, and marks them for the JobRemover, which takes each once it has ended. It waits a moment for
    // those that have ended to be gone. Each answer has the job as it was when it was marked. A sweep goes only as a
    // whole, so a member gets an Unsupported error.
    std::vector<JobAnswer> remove(const Strings& ids) const { return remove(ids, true); }

    // The same, except that a job is left to run to its end. Only one that awaits uploads is cancelled.
    std::vector<JobAnswer> removeOnceEnded(const Strings& ids) const { return remove(ids, false); }

    // Holds, releases, suspends or resumes, and returns when the scheduler shows the new state, or has failed to. The
    // backend must have the action. Asking for the state that a job is in already is no error, so a request can be
    // repeated.
    std::vector<JobAnswer> move(JobAction action, const Strings& ids) const;

private:
    std::vector<JobAnswer> remove(const Strings& ids, bool cancels) const;
    Strings withMembers(const Strings& ids) const;
    std::vector<JobAnswer> moveJobs(JobAction action, const Strings& ids) const;
    void moveUnsubmitted(JobAction action, const Strings& ids) const;
    void withdrawTasks(const Strings& ids) const;

    JobTable& jobs_;
    JobWaits& waits_;
    Cluster& cluster_;
    JobFolders& folders_;
};

// "it is Queued"
std::string presentState(const Job& job);

// "activity ID cannot be PARTICIPLE: WHY"
Error wrongState(const Job& job, std::string_view participle, std::string_view why);

// Also for a job that the caller may not see, so that its existence stays hidden.
Error unknownActivity(const std::string& id);

}  // namespace gridgate
