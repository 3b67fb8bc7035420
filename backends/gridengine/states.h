// Grid Engine's states of jobs and queue instances, and its codes for how a job ended: sge_status(5) and qstat(1).
#pragma once

#include "backends/backend.h"

namespace gridgate::gridengine {

// Sets the phase, the status and the native state from letters such as "hRwq".
void applyJobState(std::string_view letters, SchedulerJob& job);

// `reason` is the job's error, or the scheduler's messages about it.
Cause causeOf(std::string_view letters, std::string_view reason);

// From the most to the least able to take a job.
enum class Access { Open, Busy, Closed, Unknown, Unreachable };

struct InstanceState {
    Access access = Access::Open;
    std::string meaning{};
};

InstanceState instanceState(std::string_view letters);

// What accounting's `failed` says of one run of a job.
enum class Failure {
    None,        // the exit status tells the rest
    NotStarted,  // the job goes back to the queue, perhaps in its error state
    Requeued,
    Limit,
    Signal,
    Node,
    Other,
};

Failure failureOf(int64_t code);

}  // namespace gridgate::gridengine
