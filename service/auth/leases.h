// Pool accounts that have been given out. A lease is on disk before it is used. Threads may share it.
#pragma once

#include "service/store/store.h"

namespace gridgate {

class Leases {
public:
    // An account, and what keeps its lease from being freed; see Caller::hold.
    struct Held {
        std::string account{};
        std::shared_ptr<const void> hold{};
    };

    Leases(Store& store, const TimeSource& clock);

    // The one of these that the identity has, or if it may lease, the first that nobody has. The account is empty if
    // there is none.
    Held take(const std::string& identity, const Strings& accounts, bool mayLease);

    std::vector<Lease> all() const;
    int64_t freeAmong(const Strings& accounts) const;

    // Ends the lease if `isUnneeded` says so, and its holder has no request under way. No request of theirs can begin
    // in between. False if the lease stays.
    bool free(const Lease& lease, const std::function<bool()>& isUnneeded);

    // Stores when each was last used, which take() only notes.
    void saveUses();

private:
    struct Entry {
        Lease lease;
        std::string holder;  // in its comparable form
        bool isSaved = true;
        std::shared_ptr<const void> hold = std::make_shared<int>();
    };

    Store& store_;
    const TimeSource& clock_;
    mutable Mutex mutex_;
    std::map<std::string, Entry> entries_ GUARDED_BY(mutex_);  // by account
};

}  // namespace gridgate
