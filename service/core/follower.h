// Follows jobs through the scheduler: one poll covers them all. It settles twins by the claim, sends cancels until
// they work, and concludes the jobs that have gone. For one thread.
#pragma once

#include "service/core/conclusion.h"
#include "service/core/outside_jobs.h"

namespace gridgate {

class Follower {
public:
    explicit Follower(const Context& context) : context_(context), outside_(context) {}

    // Polls once, and acts on the answer. A failed poll changes nothing.
    void step();

private:
    struct Round;

    // Of a job that the scheduler no longer has alive.
    struct Silence {
        Instant since;
        std::optional<Time> lastSignOfLife;
    };

    void publish(Backend::Jobs& listing, Round& round);
    void examine(const JobPtr& job, Round& round);
    void concludeDeparted(Round& round);
    void tidyEnded(Round& round);
    void sendCancels(const Round& round);

    const Context& context_;
    OutsideJobs outside_;
    std::map<std::string, Silence> silences_;      // by activity id
    std::map<std::string, Instant> cancelSentAt_;  // by native id
    std::set<std::string> cancelDelivered_;        // activity ids
    std::map<std::string, JobStatus> lastStatuses_;
};

}  // namespace gridgate
