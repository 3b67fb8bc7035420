// The faults of the site that keep local jobs from starting: of one job's folder, or of a whole account. Each is tried
// again with one job at a time, after a back-off. For one thread at a time.
#pragma once

#include "backends/local/local_job.h"
#include "model/backoff.h"

namespace gridgate::local {

class StartFaults {
public:
    struct Fault {
        std::string reason;
        Backoff backoff;
    };

    bool isEmpty() const { return byJob_.empty() && byAccount_.empty(); }

    // The fault for which the job must wait now. Null if there is none, or it is time to try again.
    const Fault* inTheWayOf(const LocalJob& job, Moment now) const {
        for (const Fault* fault : {find(byAccount_, job.owner), find(byJob_, job.id)}) {
            if (fault != nullptr && !fault->backoff.isDue(now)) return fault;
        }
        return nullptr;
    }

    void noteAttempt(const LocalJob& job, Moment now) {
        if (const auto found = byAccount_.find(job.owner); found != byAccount_.end())
            found->second.backoff.noteAttempt(now);
    }

    // Gives the fault, and whether its reason is new.
    std::pair<const Fault&, bool> noteFailure(const LocalJob& job, const Status& failure, Moment now) {
        if (failure.scope == Scope::Job) byAccount_.erase(job.owner);
        Fault& fault = failure.scope == Scope::Job ? byJob_[job.id] : byAccount_[job.owner];
        fault.backoff.noteFailure(now);
        return {fault, std::exchange(fault.reason, failure.reason) != failure.reason};
    }

    void noteSuccess(const LocalJob& job) {
        byAccount_.erase(job.owner);
        forget(job);
    }

    void forget(const LocalJob& job) { byJob_.erase(job.id); }

private:
    static const Fault* find(const auto& faults, const auto& key) {
        const auto found = faults.find(key);
        return found == faults.end() ? nullptr : &found->second;
    }

    std::map<int64_t, Fault> byJob_;
    std::map<std::string, Fault> byAccount_;
};

}  // namespace gridgate::local
