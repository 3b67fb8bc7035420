// Notices running jobs whose CPU time has stopped growing. Threads may share it, but only one may sample.
#pragma once

#include "service/core/context.h"

namespace gridgate::health {

class CpuWatch {
public:
    explicit CpuWatch(const Context& context) : context_(context) {}

    // Runs at most one command, and that only a few times within the rule's age.
    void sample(const ListedJobs& jobs);

    Seconds idleTimeOf(const std::string& nativeId) const;

private:
    struct Use {
        CpuUse cpu{};  // when it last grew
        Moment grew{};
        Moment sampled{};
    };

    const Context& context_;
    Moment sampled_{};
    mutable std::mutex mutex_;
    std::unordered_map<std::string, Use> uses_;
};

}  // namespace gridgate::health
