// Slows down those who guess passwords. Threads may share it.
#pragma once

#include <map>
#include <mutex>

#include "model/time.h"

namespace gridgate {

class Throttle {
public:
    // Throws a NotAuthorized Error while attempts at that name, or from that address, must wait.
    void check(const std::string& address, const std::string& name, Instant now);

    void noteFailure(const std::string& address, const std::string& name, Instant now);

private:
    struct Failures {
        int64_t count = 0;
        Instant last;
        Instant refusedUntil;
    };

    std::mutex mutex_;
    std::map<std::string, Failures> failures_;
    Instant swept_;
};

}  // namespace gridgate
