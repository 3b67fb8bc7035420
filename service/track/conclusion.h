// Judges how a job ended, once the scheduler has finished with it. These functions are pure.
//
// There are two witnesses, the scheduler and the wrapper's record, and either may be missing. In this order:
//
//   1. A job that gridgate was cancelling, and whose claim it took, is Cancelled.
//   2. The scheduler is believed if it says TimedOut or OutOfMemory.
//   3. A program that exited by itself, before the scheduler stopped it, is judged by its exit code.
//   4. A job that was cancelled, by gridgate or from outside, is Cancelled.
//   5. Any other cause that the scheduler names is believed.
//   6. Where the scheduler does not report time-outs, a job that stopped at its limit is TimedOut.
//   7. A job that the scheduler started again, although it is not Rerunnable, is NodeFailed.
//   8. Without a record, the scheduler's exit code counts after a grace period. With neither, the job is Lost.
//   9. Otherwise the record's signal or exit code decides.
//
// So absence is never taken for success. Not every scheduler says that it was a limit on CPU time, or the end of a
// reservation, that stopped a job. Where the figures show that it was, the reason then names it.
#pragma once

#include "service/records/job_event.h"

namespace gridgate {

struct EndingFacts {
    std::optional<JobInfo> scheduler{};  // its last word, from the list or from accounting
    WrapperRecord wrapper{};
    bool schedulerReportsTimeOuts = true;
    bool cancelDelivered = false;                  // our cancel reached the job while it was alive
    bool graceOver = false;                        // a record on a slow shared file system would have shown by now
    std::optional<ReservationInfo> reservation{};  // the job's, as it is now

    // How finely the scheduler times its jobs. Nothing for the local backend, which learns the times from the wrapper.
    std::optional<Seconds> schedulersStep{};
};

// Nothing if it is too early to tell.
std::optional<event::Ended> conclude(const Job& job, const EndingFacts& facts);

// For a job whose folder cannot be read. Nothing unless the scheduler says how it ended.
std::optional<event::Ended> concludeByScheduler(const Job& job, const JobInfo& scheduler);

// Whether the scheduler has ended the job for a fault of the site, before its program could start.
bool hasFailedToLaunch(const Job& job, const EndingFacts& facts);

// Whether the program has exited, and no signal had reached it or its wrapper.
bool hasFinishedByItself(const WrapperRecord& wrapper);

// A cause that has a name of its own, such as MissingProgram, if there is one. `lastWords` gives the end of what the
// job printed, and is called only for a job that has failed.
std::optional<Diagnosis> diagnoseEnding(const event::Ended& end, const std::function<Strings()>& lastWords);

}  // namespace gridgate
