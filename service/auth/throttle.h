// Slows down those who guess passwords. Threads may share it.
#pragma once

#include <map>

#include "model/time.h"
#include "system/mutex.h"

namespace gridgate {

class Throttle {
public:
    // Throws a NotAuthorized Error while attempts at that name, or from that address, must wait.
    void check(const std::string& address, const std::string& name, Moment now);

    void noteFailure(const std::string& address, const std::string& name, Moment now);

private:
    struct Failures {
        int64_t count = 0;
        Moment last;
        Moment refusedUntil;
    };

    Mutex mutex_;
    std::map<std::string, Failures> failures_ GUARDED_BY(mutex_);
    Moment pruned_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
