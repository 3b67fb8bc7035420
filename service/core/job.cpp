#include "service/core/job.h"

#include "model/sweep_id.h"

namespace gridgate {

Strings partsOf(const Job& job) {
    if (!job.isSweep()) return {job.id};
    Strings ids;
    for (int64_t number = 1; number <= job.size; ++number) ids.push_back(memberId(job.id, number));
    return ids;
}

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
    if (job.isEnded()) info.outcome = job.outcome;  // sending its outputs may yet fail
    info.exitCode = job.exitCode;
    info.signal = job.signal;
    info.nativeState = job.nativeState;
    info.reason = job.staging && !job.staging->note.empty() ? job.staging->note : job.reason;
    if (job.diagnosis) info.diagnosis = nameOf(*job.diagnosis);
    info.isSweep = job.isSweep();
    return info;
}

}  // namespace gridgate
