// gridgated --check: tries the configuration and the scheduler, and changes neither the state nor any job.
#pragma once

#include "config/settings.h"

namespace gridgate {

// Prints a line for each check. True if all passed.
bool runChecks(const Settings& settings);

}  // namespace gridgate
