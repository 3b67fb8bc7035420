// JobInfo as callers see it: the stored job, joined with what the last poll saw and with what holds the job back. It
// never asks the scheduler. Threads may share it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/jobs/deferrals.h"
#include "service/jobs/job_table.h"
#include "service/views/info_filter.h"

namespace gridgate {

// Gives one job with each call, and nothing at the end. It throws Error if the store fails.
using JobSource = std::function<std::optional<JobInfo>()>;

class JobLister {
public:
    JobLister(const Settings& settings, const JobTable& jobs, const Deferrals& deferrals)
        : settings_(settings), jobs_(jobs), deferrals_(deferrals) {}

    // For a job that awaits submission, the reason is what holds it back just now.
    JobInfo currentInfoOf(const Job& job) const;

    // The deferral of the job's queue, account or scheduler, if the job awaits submission and there is one.
    std::optional<Deferrals::Cause> deferralOf(const Job& job) const;

    // The jobs that the viewer may see: activities in order of arrival, then those submitted outside gridgate. The
    // filter is not applied. It only narrows the search.
    JobSource jobsFor(std::shared_ptr<const Snapshot> snapshot, const Caller& viewer, const InfoFilter& filter) const;

    // Visits everyone's unfinished jobs in the same order, each with the number of jobs that it stands for. That is
    // more than one only for a job that has no reservation, and is not in the scheduler.
    void forEachUnfinished(const Snapshot& snapshot, const std::function<void(const JobInfo&, int64_t)>& visit) const;

    // With the figures of the last poll. These have the identity, so a caller gets them through Caller::shown().
    JobInfo liveInfoOf(const Snapshot& snapshot, const Job& job) const;
    static JobInfo liveInfoOf(const Snapshot& snapshot, const OutsideJob& job);

private:
    const Settings& settings_;
    const JobTable& jobs_;
    const Deferrals& deferrals_;
};

}  // namespace gridgate
