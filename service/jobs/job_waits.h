// Lets callers wait until jobs reach a state, with or without a thread of their own. Threads may share it.
#pragma once

#include <atomic>

#include "service/jobs/job_table.h"

namespace gridgate {

class JobWaits {
public:
    // It is tested again only when the job's sub-state changes.
    using Condition = bool (*)(const Job&);

    // One wait, which lasts as long as this object. It is over once the condition has held for each of the jobs in
    // turn. A job that is unknown, or is removed, counts as done.
    class Wait {
    public:
        // `onOver` is called at most once, perhaps by this constructor, and never after the destructor has returned.
        // It must be quick, and must not start or end a wait.
        Wait(JobWaits& waits, Strings ids, Condition condition, std::function<void()> onOver);
        Wait(const Wait&) = delete;
        ~Wait();

        bool isOver() const { return isOver_; }

    private:
        friend class JobWaits;

        JobWaits& waits_;
        const Strings ids_;
        const Condition condition_;
        const std::function<void()> onOver_;
        size_t next_ = 0;  // the job that it is waiting for; JobWaits' mutex guards this
        std::atomic<bool> isOver_ = false;
    };

    explicit JobWaits(JobTable& jobs);

    // Blocks the calling thread until such a wait is over, or for `longest`.
    void await(const Strings& ids, Condition condition, Milliseconds longest);

    // For a service that is stopping. Every wait is over, and so is each that begins later.
    void endAll();

private:
    void advance(Wait& wait) REQUIRES(mutex_);
    void noteChanges(const std::vector<JobPtr>& changed);

    const JobTable& jobs_;
    Mutex mutex_;
    std::unordered_map<std::string, std::set<Wait*>> byJob_ GUARDED_BY(mutex_);
    bool haveEnded_ GUARDED_BY(mutex_) = false;
};

}  // namespace gridgate
