// How the job table tells the next worker that a job has come its way.
//
// A worker that moves a job to a new state does not call the next worker. It stores the job's new state, and the table
// then tells whoever has subscribed to a topic that fits the change. Workers also look for work on a schedule, so being
// told only saves time.
#pragma once

#include <functional>
#include <map>

#include "service/records/job.h"

namespace gridgate {

// job_topics.cpp has the exact condition for each. Only the last three are about sweeps too.
enum class JobTopic {
    AwaitsUploads,
    AwaitsTransfers,
    AwaitsSubmission,
    AwaitsCancel,
    AwaitsYield,
    MovedInScheduler,
    LeftScheduler,  // which makes room for another job
    ChangedState,
    AwaitsRemoval,
    Removed,
};

struct JobUpdate {
    JobPtr before;  // null for a new job
    JobPtr after;   // null for a removed one
};

class JobSubscribers {
public:
    // Gets the jobs of one commit that fit its topic, on the thread that committed them, with no lock held. It must be
    // quick, must not throw, and may read the table but not change it.
    using Listener = std::function<void(const std::vector<JobPtr>&)>;

    // Only before any thread has been started.
    void add(JobTopic topic, Listener listener) { listeners_[topic].push_back(std::move(listener)); }

    void notify(const std::vector<JobUpdate>& updates) const;

private:
    std::map<JobTopic, std::vector<Listener>> listeners_;
};

}  // namespace gridgate
