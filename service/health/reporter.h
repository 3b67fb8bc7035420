// Answers questions about health from memory, as one viewer may see it. Threads may share it. Refusals are thrown as
// Error.
#pragma once

#include "service/health/examiner.h"

namespace gridgate::health {

class Reporter {
public:
    Reporter(const Context& context, const Examiner& examiner) : context_(context), examiner_(examiner) {}

    // `id` is an activity's, or the scheduler's for any job that it lists.
    Explanation explain(const Caller& viewer, const std::string& id) const;

    EventLog events(const Caller& viewer, const std::string& id) const;
    HealthSummary summary(const Caller& viewer) const;

private:
    JobPtr activityFor(const Caller& viewer, const std::string& id) const;
    Explanation explainJob(const Job& job, const JobInfo& listed, ClusterView& cluster) const;
    Explanation explainSweep(const Job& sweep, ClusterView& cluster) const;

    const Context& context_;
    const Examiner& examiner_;
};

}  // namespace gridgate::health
