// A job as the rules see it, and what they find.
#pragma once

#include "service/health/cluster_view.h"
#include "service/jobs/deferrals.h"

namespace gridgate::health {

inline std::string keyOf(const Job& job) {
    return job.id.empty() ? outsideKey(job.nativeId) : job.id;
}

inline std::optional<Diagnosis> troubleOf(const Job& job) {
    return job.diagnosis && isTrouble(*job.diagnosis) ? job.diagnosis : std::nullopt;
}

// What the job asks for, by its document and by the scheduler's listing, which also reflects native options.
Demand demandOf(const Job& job, const JobInfo& listed);

struct JobFacts {
    const Job& job;              // made up, and without an id, if it was submitted outside gridgate
    const JobInfo& listed;       // empty if the scheduler does not list it
    Seconds stalled{};           // how long it has used next to no CPU, or has been at one transfer
    bool isMovingFiles = false;  // and not waiting for its turn to

    std::optional<Deferrals::Cause> deferral{};  // of its queue, account or scheduler, while it awaits submission
    std::string reason{};                        // as callers see it; only while it awaits submission or the site
    std::string cancelFailure{};                 // why the scheduler did not take the last cancel
    Demand demand = demandOf(job, listed);
    std::optional<Seconds> wallTime = job.wallTime ? job.wallTime : listed.askedTime;

    bool isOutside() const { return job.id.empty(); }
    std::string key() const { return keyOf(job); }
};

struct Finding {
    std::string evidence;  // with the numbers
    std::string advice{};
    std::optional<Seconds> lasted{};  // for what is a trouble only once it has lasted
};

using MaybeFinding = std::optional<Finding>;

// A stand-in record without an id, so that the rules can judge a job that was submitted outside gridgate.
Job asJob(const OutsideJob& outside);

}  // namespace gridgate::health
