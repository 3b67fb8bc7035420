// All that is done as root.
#pragma once

#include <array>
#include <set>

#include "config/settings.h"
#include "system/channel.h"

namespace gridgate::runner {

// Throws Error unless only root can change the file.
Settings trustedSettings(const std::filesystem::path& file, const std::string& backend);

// The accounts and pools that the gridmap has named since the runner started. None is forgotten, because the service
// keeps its old map when a reload fails.
class MappedAccounts {
public:
    // Looks at the file if it has changed. A bad one adds nothing.
    void update(const Settings& settings);

    bool cover(const std::string& account) const;

private:
    using Stamp = std::array<int64_t, 3>;

    std::set<std::string> mapped_;
    Stamp changed_{};
};

// Answers a socket's first request: it opens a configured file, or becomes an account and works on as that.
void serveAsRoot(const Settings& settings, const MappedAccounts& mapped, const Channel& service);

}  // namespace gridgate::runner
