// Runtime environments: the set-up scripts that a site offers by name, and that jobs ask for.
#pragma once

#include "config/settings.h"
#include "model/job_request.h"

namespace gridgate {

// Those of the settings, and the built-in one.
Strings offeredEnvironments(const Settings& settings);

// Gives the job's program the site's script for each that it asks for. Of several versions that would do, it gets the
// newest. Throws an Unsupported Error for one that the site lacks, unless that is optional.
void applyEnvironments(JobRequest& request, const Settings& settings);

}  // namespace gridgate
