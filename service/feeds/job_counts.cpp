#include "service/feeds/job_counts.h"

namespace gridgate::feeds {
namespace {

void countListed(JobStatus status, JobCounts& counts) {
    if (status == JobStatus::Pending) ++counts.waiting;
    if (status == JobStatus::Running) ++counts.running;
    if (status == JobStatus::Suspended) ++counts.suspended;
    if (status == JobStatus::Unknown) ++counts.unknown;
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

std::map<std::string, QueueCounts> countJobs(const Context& context, const Snapshot& snapshot,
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
    for (const JobPtr& job : context.jobs.all()) {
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

}  // namespace gridgate::feeds
