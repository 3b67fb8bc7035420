// Which account an identity's jobs run as. Threads may share it.
#pragma once

#include <set>

#include "config/settings.h"
#include "service/auth/leases.h"
#include "service/auth/name_map.h"
#include "system/mutex.h"

namespace gridgate {

class AccountMap {
public:
    // Throws Error for a bad line.
    AccountMap(std::string_view gridmap, const Settings& settings);

    // Throws a Forbidden Error if there is none that it may have, and a LimitReached Error if its pool is full. A
    // credential that cannot submit takes no new lease, and so may get an empty name.
    Leases::Held accountOf(const Identity& identity, Leases& leases) const;

    std::vector<PoolUse> pools(const Leases& leases) const;

    // All that an identity of this name may be given, by any of its attributes and whenever it first calls.
    std::set<std::string> possibleAccountsOf(const std::string& identity) const;

    // Why each account or pool in the map that nobody could be given is so.
    Strings unusableAccounts() const;

    // Those that the map can give, the members of its pools included.
    Strings everyAccount() const;
    Strings poolAccounts() const;

private:
    const Settings& settings_;
    NameMap names_;
    std::map<std::string, Strings> pools_;

    mutable Mutex mutex_;
    mutable std::set<std::string> vetted_
        GUARDED_BY(mutex_);  // looking an account up may mean asking a directory server
};

}  // namespace gridgate
