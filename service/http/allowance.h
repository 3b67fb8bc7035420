// An amount of something, such as memory, that the requests in flight share. Threads may share it.
#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>

#include "model/time.h"

namespace gridgate::http {

class Allowance {
    struct GiveBack {
        int64_t amount;
        void operator()(Allowance* allowance) const;
    };

public:
    // Gives its amount back when it goes. It is null if there was no room.
    using Share = std::unique_ptr<Allowance, GiveBack>;

    explicit Allowance(int64_t size) : size_(size) {}

    // Waits for room, for up to `patience`. Those who wait are served in order. An amount that is larger than the whole
    // is granted when nothing else is held.
    Share take(int64_t amount, Milliseconds patience = {});

    // For what has been spent already.
    Share overdraw(int64_t amount);

    // From now on nobody waits.
    void endWaits();

private:
    const int64_t size_;
    std::mutex mutex_;
    std::condition_variable changed_;
    int64_t held_ = 0;
    std::list<int64_t> waiting_;  // their amounts
    bool waitsEnded_ = false;
};

}  // namespace gridgate::http
