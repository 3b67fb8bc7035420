// JobInfo for activities, joined with what the last poll saw, and for the jobs that were submitted outside gridgate.
#pragma once

#include "service/core/context.h"

namespace gridgate {

// With what holds it back from the scheduler just now, as its reason.
JobInfo currentInfoOf(const Context& context, const Job& job);

JobInfo liveInfoOf(const Context& context, const Snapshot& snapshot, const Job& job);
JobInfo liveInfoOf(const Snapshot& snapshot, const OutsideJob& job);

// Those that the viewer sees: activities in order of arrival, and then the others. If every name is an activity's id,
// only those are visited.
void forEachJob(const Context& context, const Snapshot& snapshot, const Caller& viewer, const InfoFilter& filter,
                const std::function<void(JobInfo)>& visit);

}  // namespace gridgate
