// Usage records for the jobs of a store from before format 4, which have what those need only in their documents.
#pragma once

#include "service/core/context.h"

namespace gridgate {

// For each of them that has ended and has none.
void recordUsageOfOldJobs(const Context& context, const std::vector<JobPtr>& jobs);

}  // namespace gridgate
