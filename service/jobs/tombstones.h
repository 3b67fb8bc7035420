// The jobs that were removed a short while ago. Threads may share it.
//
// A scheduler lists a job for some time after its end, and a submission may land after its job was cancelled. Without a
// tombstone, either would pass for a job from outside gridgate, which everyone with that account may see.
#pragma once

#include <set>
#include <unordered_map>

#include "service/store/store.h"

namespace gridgate {

class Tombstones {
public:
    Tombstones(Store& store, const TimeSource& clock);

    // For tombstones that have been stored.
    void add(const std::vector<Tombstone>& stored);

    // The account of the removed job or member with this id. Nothing if there is no tombstone for it.
    std::optional<std::string> accountOf(const std::string& id) const;

    // After a poll, which has listed the removed jobs and members with these ids: drops the other tombstones that are
    // over an hour old. Throws Error if the store fails.
    void dropUnlisted(const Strings& listed);

private:
    Store& store_;
    const TimeSource& clock_;
    mutable Mutex mutex_;
    std::unordered_map<std::string, Tombstone> byId_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
