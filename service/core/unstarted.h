// The one way to end a job whose program has not started.
#pragma once

#include "service/core/context.h"

namespace gridgate {

// Where a copy of the job may be in the scheduler, it takes the claim first, so that the program can never start.
// Gives `end`; or, if a wrapper has the claim, the event by which that copy is followed. Throws Error if it cannot
// tell yet. It may wait for the share.
JobEvent endUnstarted(const Context& context, const Job& job, event::Ended end);

// Makes sure that the program never starts. False if a wrapper holds the claim. Throws Error if it cannot tell.
bool barFromStarting(const Context& context, const Job& job);

// Ends those of the jobs that still wait for submission as NotRun, in the background. One whose claim cannot be taken
// goes on waiting, since a copy of it could still run.
void giveUp(const Context& context, const std::vector<JobPtr>& jobs, const std::string& fault);

// How long a job rests before it is submitted again, when that many of its launches have failed.
Seconds restAfterFailedLaunch(int64_t failures);

}  // namespace gridgate
