#include "service/core/job.h"

namespace gridgate {

ActivityState activityStateOf(const Job& job) {
    if (!job.isEnded()) return job.hasRun ? ActivityState::Running : ActivityState::Pending;
    if (job.outcome == Outcome::Succeeded) return ActivityState::Finished;
    return job.outcome == Outcome::Cancelled ? ActivityState::Cancelled : ActivityState::Failed;
}

JobInfo infoOf(const Job& job) {
    JobInfo info;
    info.jobId = job.nativeId;
    info.jobName = job.name;
    info.ownerName = job.account;
    info.jobStatus = job.status;
    info.queueName = job.queue;
    info.reservationId = job.reservation;
    info.description = job.description;
    info.submissionTime = job.accepted;
    info.startTime = job.started;
    info.endTime = job.ended;
    info.executionHosts = job.hosts;
    info.cpuTime = job.cpuTime;
    info.activityId = job.id;
    info.activityState = activityStateOf(job);
    info.subState = job.subState;
    info.outcome = job.outcome;
    info.exitCode = job.exitCode;
    info.signal = job.signal;
    info.nativeState = job.nativeState;
    info.reason = job.reason;
    return info;
}

}  // namespace gridgate
