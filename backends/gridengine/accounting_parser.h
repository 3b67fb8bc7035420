// Reads how jobs ended from `qacct -j`.
#pragma once

#include "backends/backend.h"

namespace gridgate::gridengine {

// The last run of each of gridgate's jobs, unless the job went back to the queue after it. Times must be in UTC.
Backend::Jobs parseAccounting(std::string_view output);

}  // namespace gridgate::gridengine
