// Answers `why`, `events` and `health`, as one viewer may see them. Threads may share it.
//
// It uses the same rules as the Checker, so the two agree, and it runs no command of the scheduler's.
#pragma once

#include "service/folders/job_output.h"
#include "service/health/checker.h"

namespace gridgate::health {

class Reporter {
public:
    Reporter(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
             const Cluster& cluster, const JobFolders& folders, const JobOutput& output, const Checker& checker,
             const Repairer& repairer);

    // `id` is an activity's, or the scheduler's id of a job that it lists. Both throw an UnknownActivity Error for a
    // job that the viewer may not see. For a job that has gone wrong, explain() reads the end of its output.
    Explanation explain(const Caller& viewer, const std::string& id) const;
    EventLog events(const Caller& viewer, const std::string& id) const;

    // The last round's findings on the hosts, and on the viewer's jobs.
    HealthSummary summary(const Caller& viewer) const;

private:
    JobPtr activityFor(const Caller& viewer, const std::string& id) const;
    Explanation explainJob(const Job& job, const JobInfo& listed, ClusterView& cluster) const;
    Explanation explainSweep(const Job& sweep, ClusterView& cluster) const;
    void addCircumstances(const JobFacts& facts, Explanation& explanation) const;

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const JobFolders& folders_;
    const JobOutput& output_;
    const Checker& checker_;
    const Repairer& repairer_;
};

}  // namespace gridgate::health
