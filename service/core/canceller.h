// Sends cancels to the scheduler until they work. It waits neither for a poll nor for a job's folder.
// One thread steps it; any may call the rest.
#pragma once

#include "service/core/context.h"

namespace gridgate {

class Canceller {
public:
    explicit Canceller(const Context& context) : context_(context) {}

    void step();

    // For a copy of the job that must not run: a twin that has lost the claim, or one that landed after the job's end.
    void cancelCopy(const Job& job, const std::string& nativeId);

    // Whether a cancel has reached the job while it was alive.
    bool hasReached(const Job& job) const;

private:
    struct Progress {
        Moment due{};
        bool isBusy = false;
        bool hasReached = false;
        bool isBarred = false;  // its claim is taken, or is being taken
        std::string failure{};
    };

    using Key = std::pair<std::string, std::string>;  // an activity's id, and a native id

    static Key keyOf(const Job& job) { return {job.id, job.nativeId}; }

    void send(const std::vector<JobPtr>& jobs);
    void bar(const JobPtr& job);

    const Context& context_;
    mutable std::mutex mutex_;
    std::map<Key, Progress> progress_;
    std::map<Key, JobPtr> copies_;  // each with its own native id in place of its job's
};

}  // namespace gridgate
