// The record that a job starts its life with.
#pragma once

#include "service/cluster/snapshot.h"
#include "service/records/caller.h"

namespace gridgate {

// It is AwaitingFiles if it expects uploads. Otherwise it is StagingIn if it can fetch inputs at once, and else
// Accepted or Held. For a rerun, `earlierRuns` has the ids of the job that it repeats, of the one that that repeats,
// and so on.
Job newJob(const Caller& caller, const Launch& launch, const Strings& earlierRuns, Time now);

// For a job or a sweep that reruns `earlier`.
void continueRunsOf(const Job& earlier, Job& rerun);

// The sweep takes its first member's name and queue, has the labels that all its members share, and notifies everyone
// whom any member would.
Job sweepFor(const std::vector<Job>& members, const MemberNumbers& numbers);

}  // namespace gridgate
