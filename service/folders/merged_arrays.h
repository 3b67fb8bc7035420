// The array jobs that carry single jobs: which job each task is, and the arrays' own folders. Threads may share it.
//
// An array is stored before its folder is made and its jobs' intents are, so every task that a scheduler can have is
// known after a crash. It is kept until all its jobs have left the scheduler. Then its folder is removed, which keeps
// any task that is left from starting, and a tombstone takes its place.
#pragma once

#include "backends/backend.h"
#include "service/folders/job_folders.h"

namespace gridgate {

class MergedArrays {
public:
    // From now on, the backend lists each task with its job's id as the tag.
    MergedArrays(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs, Backend& backend,
                 JobFolders& folders);
    ~MergedArrays() { backend_.renameTagsWith({}); }

    // Gives the array its tag and its folder's path, and stores it. The array is not removed while the result is held.
    // Throws Error if the store fails.
    [[nodiscard]] std::shared_ptr<const void> add(Launch& array);

    // A task makes its job's folder, and would find no claim in a new one. So this must come before the folder of a job
    // is removed. Throws Error if the share fails.
    void barTasksOf(const std::string& job, UserAccess& owner) const;

    PeriodicTask& task() { return task_; }

private:
    struct Array {
        std::shared_ptr<const MergedArray> stored;
        std::weak_ptr<const void> inUse{};
        size_t jobsPast = 0;  // that many from the first on have left the scheduler
        std::optional<Moment> failingSince{};
        Moment nextTry{};
    };

    void enter(std::shared_ptr<const MergedArray> stored, std::weak_ptr<const void> inUse) REQUIRES(mutex_);
    void rename(Backend::Jobs& listing) const;
    void step();
    void remove(const Array& array);

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    JobTable& jobs_;
    Backend& backend_;
    JobFolders& folders_;

    mutable Mutex mutex_;
    std::map<std::string, Array> arrays_ GUARDED_BY(mutex_);                   // by id
    std::unordered_multimap<std::string, MemberId> tasks_ GUARDED_BY(mutex_);  // by job
    PeriodicTask task_{"removing arrays", {.interval = Seconds(2)}, [this] { step(); }};
};

}  // namespace gridgate
