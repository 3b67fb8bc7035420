// Runs the service.
#pragma once

#include "config/settings.h"

namespace gridgate {

// Prints "listening on URL" once ready, and returns after SIGTERM, SIGINT or SIGHUP. Throws Error if it cannot start.
void runDaemon(Settings settings);

}  // namespace gridgate
