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

}  // namespace gridgate
