// Schedulers reuse ids, so a control action goes only to a job that the scheduler has just shown to be still ours.
#pragma once

#include <unordered_map>

#include "backends/backend.h"
#include "service/records/job.h"

namespace gridgate {

// Looks the jobs up, and sends the action for those that are alive. Gives an answer for each job, in order. The answer
// is absent for a job that has ended or left the scheduler, and TryAgain for one that could not be looked up.
std::vector<std::optional<Status>> checkedControl(Backend& backend, JobAction action, const std::vector<JobPtr>& jobs);

// The same for a hold, release, suspension or resumption that a caller waits for. A scheduler's command may succeed and
// change nothing, so the jobs are looked up again, for up to ten seconds. One that has not come to the state that was
// asked for is Refused, with the state that it is in.
std::vector<std::optional<Status>> confirmedControl(Backend& backend, JobAction action,
                                                    const std::vector<JobPtr>& jobs);

// The jobs of a listing by id. Of one that is listed twice, a line that has it alive outranks one that has it ended.
class ListingIndex {
public:
    ListingIndex(const Backend& backend, const Backend::Jobs& listing);

    // Null if the id is not listed, or is another job's now.
    const SchedulerJob* find(const Job& job) const;

private:
    const Backend& backend_;
    std::unordered_multimap<std::string, const SchedulerJob*> byKey_;
};

inline bool isAlive(const SchedulerJob* listed) {
    return listed != nullptr && listed->phase != Phase::Ended;
}

}  // namespace gridgate
