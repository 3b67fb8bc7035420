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

// Only a job that is not submitted stands for others.
void countOwn(const Job& job, int64_t count, JobCounts& counts) {
    if (job.awaitsInputs() || job.subState == SubState::StagingOut) {
        ++counts.staging;
    } else if (job.nativeId.empty()) {
        counts.unsubmitted += count;
    } else {
        countListed(job.status, counts);
    }
}

void countWait(Seconds waited, QueueCounts& counts) {
    ++counts.queued;
    counts.waitedInAll += std::max(waited, Seconds(0));
    counts.longestWait = std::max(counts.longestWait, waited);
}

std::map<std::string, QueueCounts> countJobs(const JobTable& jobs, const Snapshot& snapshot,
                                             const std::vector<QueueInfo>& queues, Time now) {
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
    for (const auto& [job, count] : jobs.unfinished()) {
        if (job->isSweep()) continue;
        QueueCounts& queue = countsOf(job->queue);
        countOwn(*job, count, queue.ours);
        countOwn(*job, count, queue.byVo[job->vo()]);
        if (job->subState == SubState::Queued) countWait(now - job->lastMove(), queue);
        if (job->movesFiles() && !job->staging->note.empty()) ++queue.retryingTransfers;
    }
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        QueueCounts& queue = countsOf(job.info.queueName);
        if (job.phase != Phase::Ended) countListed(job.info.jobStatus, queue.outside);
        if (job.phase == Phase::Queued) countWait(now - job.info.submissionTime.value_or(now), queue);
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
      counts(countJobs(jobs, *snapshot, queues, now)) {}

}  // namespace gridgate::feeds
