// A job as the rules see it, and what they find.
#pragma once

#include "service/health/cluster_view.h"

namespace gridgate::health {

inline std::string keyOf(const Job& job) {
    return job.id.empty() ? outsideKey(job.nativeId) : job.id;
}

inline std::optional<Diagnosis> troubleOf(const Job& job) {
    return job.diagnosis && isTrouble(*job.diagnosis) ? job.diagnosis : std::nullopt;
}

// By its document and by the listing, which also knows of native options.
Demand demandOf(const Job& job, const JobInfo& listed);

struct Patient {
    const Job& job;              // made up, and without an id, if it was submitted outside gridgate
    const JobInfo& listed;       // empty if the scheduler does not list it
    Seconds stalled{};           // how long it has used next to no CPU, or has been at one transfer
    bool isMovingFiles = false;  // and not waiting for its turn to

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

Job asJob(const OutsideJob& outside);

}  // namespace gridgate::health
