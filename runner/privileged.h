// All that is done as root.
#pragma once

#include <array>
#include <set>

#include "config/settings.h"
#include "system/accounts.h"
#include "system/channel.h"

namespace gridgate::runner {

// Throws Error unless only root can change the file.
Settings trustedSettings(const std::filesystem::path& file, const std::string& backend);

// The accounts and pools that the gridmap has named since the runner started. None is forgotten, because the service
// keeps its old map when a reload fails.
class KnownAccounts {
public:
    // Looks at the file if it has changed. A bad one adds nothing.
    void update(const Settings& settings);

    bool cover(const std::string& account) const;

    // The operator is looked up once, so that the scheduler can be polled while the user directory is away. Both throw
    // Error if there is none.
    void findOperator(const Settings& settings);
    const UnixAccount& theOperator() const;

private:
    using Stamp = std::array<int64_t, 3>;

    std::set<std::string> mapped_;
    Stamp changed_{};
    std::optional<UnixAccount> operator_;
};

// Answers a socket's first request: it opens a configured file, makes an account's folder or the marker in jobs_dir,
// or becomes an account and works on as that.
void serveAsRoot(const Settings& settings, const KnownAccounts& known, const Channel& service);

}  // namespace gridgate::runner
