// Removes jobs that have ended, with their folders: those that a caller has deleted, and those that Retention names.
// The folder goes first, so a crash never leaves a folder that no job accounts for. Threads may share it.
//
// A folder that cannot be removed, as for an account that has been deleted, does not keep its job. It is stored as a
// leftover, and tried again until give_up_after.
#pragma once

#include "service/folders/merged_arrays.h"
#include "service/jobs/job_documents.h"

namespace gridgate {

class JobRemover {
public:
    JobRemover(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs, JobDocuments& documents,
               JobFolders& folders, const MergedArrays& arrays);

    // These work in the background, and pass over what is being removed already. The jobs may not be members. A job
    // that another depends on is kept until that one has its inputs, or has ended.
    void remove(const std::vector<JobPtr>& ended);
    void remove(const std::vector<Leftover>& leftovers);

    // A job from before format 4 got no usage record when it ended. This stores one for each such job in the list.
    void recordUsageOfOldJobs(const std::vector<JobPtr>& jobs);

    // How many jobs and leftovers are being removed.
    int64_t underWay() const;

    // Ends the removals that are under way, each after the folder that it has reached.
    void interrupt() { isStopping_ = true; }

    PeriodicTask& task() { return task_; }

private:
    void step();
    void keepForNextStep(const std::vector<JobPtr>& jobs) REQUIRES(mutex_);
    void removeOfOneAccount(const std::vector<JobPtr>& jobs);
    void removeOfOneAccount(const std::vector<Leftover>& leftovers);

    template <class Item>
    void postByAccount(const std::vector<Item>& items);

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    JobTable& jobs_;
    JobDocuments& documents_;
    JobFolders& folders_;
    const MergedArrays& arrays_;
    std::atomic<bool> isStopping_ = false;

    mutable Mutex mutex_;
    std::map<std::string, JobPtr> deleted_ GUARDED_BY(mutex_);  // by id, for the next step
    std::vector<Leftover> remade_ GUARDED_BY(mutex_);
    std::set<std::string> underWay_ GUARDED_BY(mutex_);  // by folder
    PeriodicTask task_{"deleting jobs", {.interval = Seconds(5)}, [this] { step(); }};
};

}  // namespace gridgate
