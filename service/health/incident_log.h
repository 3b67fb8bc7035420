// The open incidents, in memory and in the store. Threads may read it, but only one may change it.
#pragma once

#include "service/store/store.h"
#include "system/mutex.h"

namespace gridgate::health {

struct IncidentChange {
    Incident next;
    std::vector<Notice> notices{};
};

class IncidentLog {
public:
    IncidentLog(const TimeSource& clock, Store& store)
        : clock_(clock), store_(store), incidents_(store.loadIncidents()) {}

    // A blank one if there is none.
    Incident find(const std::string& key) const;

    // A change shows only once it is stored, with its notices. Both throw Error if the store fails.
    void save(const std::vector<IncidentChange>& changes);
    void closeAllBut(const std::function<bool(const std::string&)>& isOpen);

private:
    const TimeSource& clock_;
    Store& store_;

    mutable Mutex mutex_;
    Incidents incidents_ GUARDED_BY(mutex_);
};

// Queue health writes so few records at a time that requests, which share the store's commits, hardly wait for it.
constexpr size_t kMostInAWrite = 250;

}  // namespace gridgate::health
