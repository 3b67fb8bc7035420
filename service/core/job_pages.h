// The list of jobs in the order of their last change. Paging through it and following its changes are then one thing:
// asking for what comes after a cursor.
#pragma once

#include "service/core/context.h"
#include "service/core/info_filter.h"

namespace gridgate {

// Leaves the listing's time and staleness to the caller. Throws Error for a cursor that cannot be honoured.
JobPage pageOfJobs(const Context& context, const Caller& viewer, const Matcher<JobInfo>& matches, const Paging& paging);

}  // namespace gridgate
