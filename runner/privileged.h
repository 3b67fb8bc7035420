// All that is done as root.
#pragma once

#include "config/settings.h"
#include "system/channel.h"

namespace gridgate::runner {

// Throws Error unless only root can change the file.
Settings trustedSettings(const std::filesystem::path& file, const std::string& backend);

// Answers a socket's first request: it opens a configured file, or becomes an account and works on as that.
void serveAsRoot(const Settings& settings, const Channel& service);

}  // namespace gridgate::runner
