// Numbers the changes to the list of jobs, so that a client can ask for those after the last that it saw.
//
// Commits finish out of order, so revision 8 may be visible while 7 is still being written. A cursor must therefore
// never pass settled(), or its client would miss 7. Threads may share this.
#pragma once

#include <functional>
#include <set>

#include "model/time.h"
#include "system/mutex.h"

namespace gridgate {

class Revisions {
public:
    // Starting from the clock keeps a number that was handed out, but never stored, from being used again.
    explicit Revisions(Instant now) : last_(std::chrono::microseconds(now.time_since_epoch()).count()) {}

    // Changes that are on their way to the disk. It must last until they are visible, or have failed.
    class Pending {
    public:
        explicit Pending(Revisions& revisions) : revisions_(revisions) {
            const Lock lock(revisions.mutex_);
            entry_ = revisions.pendingAfter_.insert(revisions.last_);
        }

        Pending(const Pending&) = delete;

        ~Pending() {
            Lock lock(revisions_.mutex_);
            const int64_t before = *revisions_.pendingAfter_.begin();
            revisions_.pendingAfter_.erase(entry_);
            lock.unlock();
            if (revisions_.onSettled_ && revisions_.settled() > before) revisions_.onSettled_();
        }

        int64_t next() const {
            const Lock lock(revisions_.mutex_);
            return ++revisions_.last_;
        }

    private:
        Revisions& revisions_;
        std::multiset<int64_t>::iterator entry_;
    };

    // Only before any thread has been started. `listener` is called when settled() has risen, on the thread that made
    // it rise. It must be quick.
    void whenSettled(std::function<void()> listener) { onSettled_ = std::move(listener); }

    // For a number that is found in the store, in case the clock has been set back.
    void pass(int64_t stored) {
        const Lock lock(mutex_);
        last_ = std::max(last_, stored);
    }

    // Every change up to this one is visible.
    int64_t settled() const {
        const Lock lock(mutex_);
        return pendingAfter_.empty() ? last_ : *pendingAfter_.begin();
    }

private:
    std::function<void()> onSettled_;
    mutable Mutex mutex_;
    int64_t last_ GUARDED_BY(mutex_);
    std::multiset<int64_t> pendingAfter_ GUARDED_BY(mutex_);  // for each Pending, the last revision before it
};

}  // namespace gridgate
