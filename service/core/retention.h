// Removes the jobs that ended longer ago than the retention, with their folders. One thread steps it.
//
// A folder that cannot be removed, as for an account that has been deleted, does not keep its job. It is stored as a
// leftover, and tried again until give_up_after.
#pragma once

#include "service/core/context.h"

namespace gridgate {

class Retention {
public:
    explicit Retention(const Context& context) : context_(context) {}

    void step();

    // Ends the removals that are under way, after the folder that each has reached.
    void stop() { isStopping_ = true; }

private:
    struct Chore {
        std::vector<JobPtr> expired;
        std::vector<Leftover> leftovers;
    };

    class Sweeper;

    void carryOut(const Chore& chore);

    const Context& context_;
    std::atomic<bool> isStopping_ = false;
    std::mutex mutex_;
    std::set<std::string> busyAccounts_;
};

}  // namespace gridgate
