// The one way to end a job whose program has not started.
//
// A submission whose outcome was unknown may still land in the scheduler, and run. So before gridgate tells anyone that
// such a job never ran, it takes the job's claim itself. A wrapper that starts later then loses, and runs nothing.
#pragma once

#include "service/folders/job_folders.h"

namespace gridgate {

// Takes the claim, so that the program can never start. False if a wrapper holds the claim already. Throws Error if the
// share keeps it from telling.
bool barFromStarting(JobFolders& folders, const Job& job);

// Gives the event to apply: `end`, or Submitted if a wrapper turns out to hold the claim. It touches the share only if
// a copy of the job may be in the scheduler, and then throws Error if it cannot tell yet.
JobEvent endUnstarted(JobFolders& folders, const Job& job, event::Ended end);

// The back-off before a job is submitted again, when the scheduler has failed that often to start its wrapper. It goes
// by a stored count and not by a Backoff, so that it holds across restarts.
Seconds delayAfterFailedLaunch(int64_t failures);

}  // namespace gridgate
