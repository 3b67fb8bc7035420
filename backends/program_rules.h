// The site's part in what a job runs: its applications, and its launchers for MPI.
// Both throw an Error that names the element which the site cannot honour.
#pragma once

#include "config/settings.h"
#include "model/job_request.h"

namespace gridgate {

void applyApplication(JobRequest& request, const Settings& settings);
void applyLauncher(JobRequest& request, const Settings& settings);

}  // namespace gridgate
