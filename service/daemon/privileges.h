// What a site's service does as root, and how it gives that up. Failures are thrown as Error.
#pragma once

#include "config/settings.h"
#include "system/posix_system.h"

namespace gridgate {

// What must hold before anything is made.
void checkSiteMode(const Settings& settings);

// Makes the folders and logs that the service could not make for itself.
void makeSiteFolders(const Settings& settings);

// Starts the runner and becomes service_user. The process must have one thread.
std::unique_ptr<PosixSystem> dropPrivileges(const Settings& settings);

}  // namespace gridgate
