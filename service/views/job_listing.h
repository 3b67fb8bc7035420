// JobInfo as callers see it: the stored job, joined with what the last poll saw and with what holds the job back. It
// reads only memory. Threads may share it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/jobs/deferrals.h"
#include "service/jobs/job_table.h"
#include "service/views/info_filter.h"

namespace gridgate {

class JobLister {
public:
    JobLister(const Settings& settings, const JobTable& jobs, const Deferrals& deferrals)
        : settings_(settings), jobs_(jobs), deferrals_(deferrals) {}

    // For a job that awaits submission, the reason is what holds it back just now.
    JobInfo currentInfoOf(const Job& job) const;

    // The deferral of the job's queue, account or scheduler, if the job awaits submission and there is one.
    std::optional<Deferrals::Cause> deferralOf(const Job& job) const;

    // Visits the jobs that the viewer may see: activities in order of arrival, then those submitted outside gridgate.
    // The filter is not applied. It only spares the walk of the whole table where it names activities or sweeps by id.
    void forEachJob(const Snapshot& snapshot, const Caller& viewer, const InfoFilter& filter,
                    const std::function<void(JobInfo)>& visit) const;

    // With the figures of the last poll. These have the identity, so a caller gets them through Caller::shown().
    JobInfo liveInfoOf(const Snapshot& snapshot, const Job& job) const;
    static JobInfo liveInfoOf(const Snapshot& snapshot, const OutsideJob& job);

private:
    Strings membersOf(const Caller& viewer, const Strings& sweeps) const;

    const Settings& settings_;
    const JobTable& jobs_;
    const Deferrals& deferrals_;
};

}  // namespace gridgate
