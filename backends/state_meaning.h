// A row of a backend's table of job states.
#pragma once

#include "backends/backend.h"

namespace gridgate {

struct StateMeaning {
    JobStatus status = JobStatus::Unknown;  // what monitors are told
    Phase phase = Phase::Unknown;
    std::string_view reason{};
    std::optional<Outcome> verdict{};

    void applyTo(SchedulerJob& job) const {
        job.phase = phase;
        job.info.jobStatus = status;
        job.info.reason = reason;
        job.info.outcome = verdict;
    }
};

}  // namespace gridgate
