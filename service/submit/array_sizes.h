// How large each sweep's arrays may be. Schedulers' limits are many and hard to read, so they are found by trial.
#pragma once

#include <map>

#include "backends/result.h"

namespace gridgate {

class ArraySizes {
public:
    explicit ArraySizes(int64_t largest) : largest_(largest) {}

    int64_t of(const std::string& sweep) const {
        const auto found = bySweep_.find(sweep);
        return found == bySweep_.end() ? largest_ : found->second.now;
    }

    // A refusal lowers the size for good. A lack of room or an outage lowers it until submissions succeed again.
    void noteFailure(const std::string& sweep, int64_t tasks, Verdict verdict) {
        Size& size = bySweep_.try_emplace(sweep, Size{largest_, largest_}).first->second;
        size.now = std::min(size.now, tasks / 2);
        if (verdict == Verdict::Refused) size.ceiling = std::min(size.ceiling, tasks / 2);
    }

    void noteSuccess(const std::string& sweep) {
        const auto found = bySweep_.find(sweep);
        if (found != bySweep_.end()) found->second.now = std::min(2 * found->second.now, found->second.ceiling);
    }

    void keepOnly(const auto& isUnfinished) {
        std::erase_if(bySweep_, [&](const auto& each) { return !isUnfinished(each.first); });
    }

private:
    struct Size {
        int64_t now;
        int64_t ceiling;
    };

    int64_t largest_;
    std::map<std::string, Size> bySweep_;
};

}  // namespace gridgate
