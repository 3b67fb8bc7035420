// Follows jobs through the scheduler. One poll covers them all, and it runs on the Cluster's thread for job polls.
//
// A job that the poll shows alive, with no twin, is brought up to date here. Every other job is in doubt, since absence
// from a listing proves nothing, and goes to the Concluder. A poll that fails changes no job. The poller never touches
// a job's folder, so a share that hangs does not hold it up.
#pragma once

#include "service/track/concluder.h"
#include "service/track/outside_jobs.h"

namespace gridgate {

class JobPoller {
public:
    JobPoller(const TimeSource& clock, JobTable& jobs, Cluster& cluster, JobFolders& folders, Canceller& canceller,
              Concluder& concluder, OutsideJobs& outside);

private:
    void step();
    JobPtr activityOf(const SchedulerJob& listed) const;
    void publish(Backend::Jobs& listing, const std::vector<JobPtr>& activities, const Asked& asked);
    void tidyEnded(const Backend::Jobs& listing, const std::vector<JobPtr>& activities);

    const TimeSource& clock_;
    JobTable& jobs_;
    Cluster& cluster_;
    JobFolders& folders_;
    Canceller& canceller_;
    Concluder& concluder_;
    OutsideJobs& outside_;
    std::map<std::string, JobStatus> lastStatuses_;  // of the jobs on hosts; when they change, so have the hosts
};

}  // namespace gridgate
