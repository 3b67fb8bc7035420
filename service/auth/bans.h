// The bans that admins have given while the service runs, beside those in auth.bans. Threads may share it.
#pragma once

#include "config/reloadable.h"
#include "service/auth/name_map.h"
#include "service/store/store.h"

namespace gridgate {

class Bans {
public:
    explicit Bans(Store& store);

    bool cover(const Identity& identity) const { return names_->find(identity) != nullptr; }
    std::vector<Ban> all() const;

    // Both are on disk when they return. remove() gives false if there was no ban of that name.
    void add(const Ban& ban);
    bool remove(const std::string& name);

private:
    void index() REQUIRES(mutex_);

    Store& store_;
    mutable Mutex mutex_;
    std::map<std::string, Ban> bans_ GUARDED_BY(mutex_);  // by the comparable form of the name
    Reloadable<NameMap> names_;
};

}  // namespace gridgate
