// Reads how jobs ended from `qacct -j`.
#pragma once

#include "backends/backend.h"

namespace gridgate::gridengine {

// The limits of the job with this id, which ran in this queue.
using LimitsOf = std::function<JobLimits(const std::string& nativeId, const std::string& queue)>;

// The last run of each of gridgate's jobs, unless the job went back to the queue after it. Times must be in UTC.
Backend::Jobs parseAccounting(std::string_view output, const LimitsOf& limitsOf = {});

}  // namespace gridgate::gridengine
