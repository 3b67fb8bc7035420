// Hands accepted jobs to the scheduler. Every step is safe to repeat, or to cut short. For one thread.
#pragma once

#include <future>
#include <span>

#include "service/core/context.h"

namespace gridgate {

class Dispatcher {
public:
    explicit Dispatcher(const Context& context) : context_(context) {}

    // Submits a batch, or a few of a backlog.
    void step();

private:
    struct Rest {
        Instant until;
        Milliseconds length;
    };

    // What is learnt of an account's jobs lasts for one step.
    using Searches = std::map<std::string, Result<Backend::Jobs>>;

    struct Delay {
        std::string reason;
    };

    // A job is left for the next step, ready, settled without a submission, or put off.
    using Preparation = std::variant<std::monostate, Submission, JobEvent, Delay>;

    using Batch = std::vector<std::pair<JobPtr, Preparation>>;

    bool yieldToFlood();  // true if it goes on
    std::future<Batch> prepareBatch(std::span<const JobPtr>& left,
                                    const Searches& searches) const;  // takes its jobs from `left`
    void handOver(Batch& batch);
    Preparation prepare(const Job& job, const Searches& searches) const;
    std::optional<std::string> findEarlierAttempt(const Job& job, const Searches& searches) const;
    void submit(std::vector<Submission> submissions);
    JobChange deferral(const Job& job, const std::string& reason, bool inDoubt);
    std::set<std::string> restingOwners() const;

    const Context& context_;
    bool inBacklog_ = false;
    int64_t arrivalsSeen_ = 0;
    std::map<std::string, Rest> rests_;  // by owner, so that one user's full quota holds up nobody else
};

}  // namespace gridgate
