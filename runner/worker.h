// What is done as an account, once root has been given up.
#pragma once

#include "config/settings.h"
#include "system/channel.h"

namespace gridgate::runner {

struct Rights {
    std::filesystem::path folder{};  // the account's own in jobs_dir; no other path may be named. Empty allows any.
    Strings programs{};
    bool startsScripts = false;
    bool startsTransfers = false;
};

// Answers requests until the socket is closed, or has long been idle.
void work(const Settings& settings, const Rights& rights, const Channel& service);

}  // namespace gridgate::runner
