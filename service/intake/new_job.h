// The record that a job starts its life with.
#pragma once

#include "service/cluster/snapshot.h"
#include "service/records/caller.h"

namespace gridgate {

// It is AwaitingFiles or StagingIn if it has inputs, and otherwise Accepted.
Job newJob(const Caller& caller, const Launch& launch, Time now);

// The sweep takes its first member's name and queue, has the labels that all its members share, and notifies everyone
// whom any member would.
Job sweepFor(const std::vector<Job>& members);

}  // namespace gridgate
