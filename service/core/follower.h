// Follows jobs through the scheduler: one poll covers them all. It touches no job's folder, and leaves the jobs that
// are not plainly alive to the Concluder. For one thread.
#pragma once

#include "service/core/concluder.h"
#include "service/core/outside_jobs.h"

namespace gridgate {

class Follower {
public:
    Follower(const Context& context, Concluder& concluder, Canceller& canceller)
        : context_(context), concluder_(concluder), canceller_(canceller), outside_(context) {}

    // Polls once, and acts on the answer. A failed poll changes nothing.
    void step();

private:
    void publish(Backend::Jobs& listing, const Asked& asked);
    void tidyEnded(const Backend::Jobs& listing);

    const Context& context_;
    Concluder& concluder_;
    Canceller& canceller_;
    OutsideJobs outside_;
    std::map<std::string, JobStatus> lastStatuses_;
};

}  // namespace gridgate
