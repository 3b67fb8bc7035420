// The system's Unix accounts. Any thread may call these, but for becomeAccount().
#pragma once

#include <sys/types.h>

#include "config/settings.h"
#include "model/account.h"

namespace gridgate {

struct UnixAccount {
    std::string name;
    uid_t uid = 0;
    gid_t gid = 0;
    std::string home{};
};

// Throws Error if there is none. Many directory clients say the same during an outage, so that is never final.
UnixAccount findAccount(const std::string& name);

// The same, and throws Error too for one that may not run jobs in site mode.
UnixAccount findAccountForJobs(const std::string& name, const Settings& settings);

Strings allAccountNames();

// The account that this process runs as.
Account ownAccount();

// Gives up root for good, for that account with its groups and no others. Throws Error.
void becomeAccount(const UnixAccount& account);

}  // namespace gridgate
