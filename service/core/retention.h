// Removes the jobs that ended longer ago than the retention, with their folders.
#pragma once

#include "service/core/context.h"

namespace gridgate {

void removeExpiredJobs(const Context& context);

}  // namespace gridgate
