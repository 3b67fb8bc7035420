// Judges how a job ended, once the scheduler has finished with it. The scheduler's verdict outranks the exit code,
// and absence is never success.
#pragma once

#include "service/core/job_event.h"

namespace gridgate {

struct Evidence {
    std::optional<JobInfo> scheduler{};  // its last word, from the list or from accounting
    WrapperRecord wrapper{};
    bool schedulerReportsTimeOuts = true;
    bool cancelDelivered = false;  // our cancel reached the job while it was alive
    bool graceOver = false;        // a record on a slow shared file system would have shown by now
};

// Nothing if it is too early to tell.
std::optional<event::Ended> conclude(const Job& job, const Evidence& evidence);

// For a job whose folder cannot be read. Nothing unless the scheduler says how it ended.
std::optional<event::Ended> concludeByScheduler(const Job& job, const JobInfo& scheduler);

// Whether the scheduler has ended the job for a fault of the site, before its program could start.
bool hasFailedToLaunch(const Job& job, const Evidence& evidence);

// Whether the program has exited, and no signal had reached it or its wrapper.
bool hasFinishedByItself(const WrapperRecord& wrapper);

}  // namespace gridgate
