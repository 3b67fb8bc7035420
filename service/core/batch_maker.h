// Gets waiting jobs ready for the scheduler: looks for earlier attempts, translates them, and makes their folders.
// It changes no job. One lasts for one step of the dispatcher, and is used by one thread at a time.
#pragma once

#include <span>

#include "service/core/array_sizes.h"
#include "service/core/context.h"

namespace gridgate {

constexpr size_t kBatchSize = 64;

// A job that is in none of these is left for the next step.
struct Batch {
    struct Delay {
        JobPtr job;
        std::string reason;
    };

    std::vector<std::pair<JobPtr, Submission>> ready;  // an array comes with its first member
    std::vector<JobChange> settled;                    // without a submission
    std::vector<Delay> delayed;
};

class BatchMaker {
public:
    BatchMaker(const Context& context, std::vector<JobPtr> jobs, ArraySizes sizes);

    bool isDone() const { return left_.empty(); }
    Batch next();

private:
    struct Search {
        Status status;
        std::unordered_multimap<std::string, SchedulerJob> byTag;
    };

    bool goesInArrays(const Job& job) const;
    void takeSingleJobs(Batch& batch);
    void takeMembers(Batch& batch);
    std::optional<Launch> launchOf(const JobPtr& job, Batch& batch);
    void makeReady(const JobPtr& job, Launch launch, Batch& batch, size_t place);
    void setAside(const JobPtr& job, const Error& error, Batch& batch);
    void settle(const Job& job, JobEvent event, Batch& batch);
    std::optional<std::string> findEarlierAttempt(const Job& job) const;

    const Context& context_;
    const std::vector<JobPtr> jobs_;
    const ArraySizes sizes_;
    std::span<const JobPtr> left_;
    std::map<std::string, Search> searches_;  // by account
    std::mutex batchMutex_;
};

}  // namespace gridgate
