// An amount of something, such as memory, that the requests in flight share. It is a weighted semaphore on which nobody
// blocks: a request that has to wait is called back. Threads may share it.
#pragma once

#include <functional>
#include <list>
#include <memory>

#include "system/mutex.h"

namespace gridgate::http {

class Allowance {
    struct Entry {
        int64_t amount;
        std::function<void()> onGranted{};
        bool isGranted = false;
    };
    using Entries = std::list<Entry>;

    struct GiveBack {
        Entries::iterator entry;
        void operator()(Allowance* allowance) const;
    };

public:
    // An amount that is held, or a place in the line for one. Destroying it gives back either.
    class Grant {
    public:
        Grant() = default;

        // Whether the amount is held.
        explicit operator bool() const;

    private:
        friend class Allowance;
        Grant(Allowance& allowance, Entries::iterator entry) : allowance_(&allowance, GiveBack{entry}) {}

        std::unique_ptr<Allowance, GiveBack> allowance_;
    };

    explicit Allowance(int64_t size) : size_(size) {}

    // Joins the line, which is served in order. An amount that is larger than the whole is granted when nothing else is
    // held. `onGranted` is called only if the grant comes after this has returned. It must be quick, and must not call
    // the allowance.
    Grant queueFor(int64_t amount, std::function<void()> onGranted);

    // Gives an empty Grant unless there is room now.
    Grant take(int64_t amount);

    // For what has been spent already. It is always granted.
    Grant overdraw(int64_t amount);

private:
    bool fits(Entries::iterator entry) const REQUIRES(mutex_);
    void grant(Entries::iterator entry) REQUIRES(mutex_);

    const int64_t size_;
    Mutex mutex_;
    int64_t held_ GUARDED_BY(mutex_) = 0;
    Entries waiting_ GUARDED_BY(mutex_);
    Entries granted_ GUARDED_BY(mutex_);
};

}  // namespace gridgate::http
