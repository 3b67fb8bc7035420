#include "service/feeds/overview.h"

#include "service/views/info_queries.h"

namespace gridgate::feeds {
namespace {

void countListed(JobStatus status, JobCounts& counts) {
    if (status == JobStatus::Pending) ++counts.waiting;
    if (status == JobStatus::Running) ++counts.running;
    if (status == JobStatus::Suspended) ++counts.suspended;
    if (status == JobStatus::Unknown) ++counts.unknown;
}

std::map<std::string, QueueCounts> countJobs(const JobTable& jobs, const Snapshot& snapshot,
                                             const std::vector<QueueInfo>& queues) {
    std::map<std::string, QueueCounts> counts = {{"", {}}};
    std::string usual;
    for (const QueueInfo& queue : queues) {
        counts[queue.queueName] = {};
        if (queue.isDefault.value_or(false)) usual = queue.queueName;
    }
    const auto countsOf = [&](const std::string& queue) -> QueueCounts& {
        const auto found = counts.find(queue.empty() ? usual : queue);
        return found == counts.end() ? counts[""] : found->second;
    };
    for (const JobPtr& job : jobs.all()) {
        if (job->isSweep() || job->isEnded()) continue;
        JobCounts& own = countsOf(job->queue).ours;
        if (job->awaitsInputs() || job->subState == SubState::StagingOut) {
            ++own.staging;
        } else if (job->nativeId.empty()) {
            ++own.unsubmitted;
        } else {
            countListed(job->status, own);
        }
    }
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (job.phase != Phase::Ended) countListed(job.info.jobStatus, countsOf(job.info.queueName).outside);
    }
    return counts;
}

}  // namespace

JobCounts& JobCounts::operator+=(const JobCounts& other) {
    running += other.running;
    suspended += other.suspended;
    waiting += other.waiting;
    unsubmitted += other.unsubmitted;
    staging += other.staging;
    unknown += other.unknown;
    return *this;
}

Overview::Overview(const Settings& settings, const Cluster& cluster, const JobTable& jobs, Time now)
    : settings(settings),
      capabilities(cluster.capabilities()),
      now(now),
      snapshot(cluster.snapshot()),
      queues(offeredQueues(*snapshot, settings)),
      counts(countJobs(jobs, *snapshot, queues)) {}

}  // namespace gridgate::feeds
