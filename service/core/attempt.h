// One try at handing a job, or an array of a sweep's members, to the scheduler.
#pragma once

#include "service/core/context.h"

namespace gridgate {

struct Attempt {
    std::vector<JobPtr> jobs{};
    bool isProbe = false;
    std::optional<Submission> submission{};  // while it is ready to go
    std::vector<JobChange> changes{};        // what has come of it, and is yet to be stored
    std::optional<Status> failure{};         // if it may pass
    std::vector<JobPtr> overdue{};           // those that have waited for that fault until give_up_after

    void record(const JobEvent& event) {
        for (const JobPtr& job : jobs) changes.push_back({job->id, event});
    }
};

// A look for one account's jobs in the scheduler, by their tags. It is made when it is first needed, and shared by the
// attempts that began together. Threads may share it.
class TagSearch {
public:
    TagSearch(Backend& backend, std::string account) : backend_(backend), account_(std::move(account)) {}

    // The native id, or an empty one if the scheduler does not have the job.
    Result<std::string> find(const Job& job);

private:
    Backend& backend_;
    const std::string account_;
    std::mutex mutex_;
    std::optional<Status> status_;
    std::unordered_map<std::string, std::string> nativeIds_;  // by tag
};

// Looks for earlier attempts, translates the jobs, packs members into arrays of up to `largest`, and makes the folders.
// Each job is in one of the attempts. It changes no job, and may wait for the scheduler and the share.
std::vector<Attempt> prepareAttempts(const Context& context, const Pick& pick, int64_t largest, TagSearch& search);

// Decides whether the scheduler's refusal of a single job is final. `search` must have been made after the refusal.
void confirmRefusal(const Context& context, Attempt& attempt, const std::string& refusal, TagSearch& search);

// For an attempt that has a failure. It holds back that failure's scope at once, so that the attempts which follow
// this one in the pools are not made.
void defer(const Context& context, Attempt& attempt);

}  // namespace gridgate
