// Hands accepted jobs to the scheduler. Every step is safe to repeat, or to cut short. For one thread.
#pragma once

#include "service/core/batch_maker.h"

namespace gridgate {

class Dispatcher {
public:
    explicit Dispatcher(const Context& context);

    // Submits a batch, or a few of a backlog.
    void step();

private:
    struct Rest {
        Instant until;
        Milliseconds length;
    };

    bool yieldToFlood();  // true if it goes on
    void letMembersGather(std::vector<JobPtr>& jobs);
    void handOver(Batch batch);
    void submit(std::vector<Submission> all);
    void concludeSubmission(const Job& job, const Result<std::string>& result, std::vector<JobChange>& changes);
    void concludeArray(const Launch& array, const Job& first, const Result<std::string>& result,
                       std::vector<JobChange>& changes);
    JobChange deferral(const Job& job, const std::string& reason, bool inDoubt);
    std::set<std::string> restingOwners() const;

    const Context& context_;
    const int64_t largestArray_;
    ArraySizes sizes_;
    std::map<std::string, Instant> gatheringUntil_;  // by sweep
    bool inBacklog_ = false;
    int64_t arrivalsSeen_ = 0;
    std::map<std::string, Rest> rests_;  // by owner, so that one user's full quota holds up nobody else
};

}  // namespace gridgate
