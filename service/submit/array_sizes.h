// How large the arrays of a sweep, or of single jobs of one shape, may be. Schedulers' limits are many and hard to
// read, so they are found by trial.
#pragma once

#include <map>

#include "backends/result.h"
#include "service/records/job.h"

namespace gridgate {

class ArraySizes {
public:
    ArraySizes(int64_t largest, bool mergesSingleJobs) : largest_(largest), merges_(mergesSingleJobs) {}

    // For an array that starts with this job.
    int64_t of(const Job& first) const {
        const Kind kind = kindOf(first);
        if (kind.sweep.empty() && (!merges_ || kind.shape == 0)) return 1;
        const auto found = sizes_.find(kind);
        return found == sizes_.end() ? largest_ : found->second.now;
    }

    // A refusal lowers the size for good. A lack of room or an outage lowers it until submissions succeed again.
    void noteFailure(const Job& first, int64_t tasks, Verdict verdict, Moment now) {
        Size& size = sizes_.try_emplace(kindOf(first), Size{largest_, largest_}).first->second;
        size.now = std::min(size.now, tasks / 2);
        size.lapses = now + std::chrono::minutes(10);
        if (verdict == Verdict::Refused) size.ceiling = std::min(size.ceiling, tasks / 2);
    }

    // Then size was not why its arrays were refused. The size stays only while more such refusals come.
    void noteRefusedAlone(const Job& job, Moment now) {
        if (const auto found = sizes_.find(kindOf(job)); found != sizes_.end()) found->second.lapses = now + Seconds(2);
    }

    void noteSuccess(const Job& first) {
        const auto found = sizes_.find(kindOf(first));
        if (found != sizes_.end()) found->second.now = std::min(2 * found->second.now, found->second.ceiling);
    }

    // What was learnt of a sweep lasts until its end. For single jobs it lapses, since the site may have changed.
    void forgetOld(Moment now, const auto& isUnfinished) {
        std::erase_if(sizes_, [&](const auto& each) {
            return each.first.sweep.empty() ? now > each.second.lapses : !isUnfinished(each.first.sweep);
        });
    }

private:
    struct Kind {
        std::string sweep{};
        size_t shape = 0;
        std::string account{};
        std::string queue{};

        auto operator<=>(const Kind&) const = default;
    };

    struct Size {
        int64_t now;
        int64_t ceiling;
        Moment lapses{};
    };

    static Kind kindOf(const Job& job) {
        return job.isMember() ? Kind{job.sweepId()} : Kind{"", shapeOf(job), job.account, job.queue};
    }

    int64_t largest_;
    bool merges_;
    std::map<Kind, Size> sizes_;
};

}  // namespace gridgate
