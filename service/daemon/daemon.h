// Runs the service.
#pragma once

#include "service/daemon/shared_state.h"

namespace gridgate {

// Prints "listening on URL" once ready, and returns after SIGTERM, SIGINT or SIGHUP. Throws Error if it cannot start.
void runDaemon(Settings settings);

// Copies the store as the service's account, while the service is stopped. Throws Error if it cannot.
void runCopy(const Settings& settings, CopyTo target);

}  // namespace gridgate
