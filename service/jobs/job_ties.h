// Looks up jobs' Ties backwards: from a job to those that depend on it, and from a delegation to its jobs.
// JobTable guards it.
#pragma once

#include <functional>
#include <unordered_map>

#include "service/jobs/job_topics.h"

namespace gridgate {

class JobTies {
public:
    void note(const JobUpdate& update);

    // For a job or a sweep. A job that needs a member needs its sweep.
    bool isNeeded(const std::string& id) const { return needs_.contains(id); }

    // Whether an unfinished job names the delegation.
    bool usesDelegation(const std::string& name) const { return delegations_.contains(name); }

private:
    std::unordered_map<std::string, int64_t> needs_;
    std::unordered_map<std::string, int64_t> delegations_;
};

// What a blocked job waits for just now. `find` gives a job by its id, or null.
std::string whyBlocked(const Job& job, const std::function<JobPtr(const std::string&)>& find);

}  // namespace gridgate
