#include "backends/local/local_job.h"

#include <sys/wait.h>

namespace gridgate::local {
namespace {

std::pair<Phase, JobStatus> meaningOf(LocalState state) {
    switch (state) {
    case LocalState::queued: return {Phase::Queued, JobStatus::Pending};
    case LocalState::held: return {Phase::Held, JobStatus::Pending};
    case LocalState::running: return {Phase::Running, JobStatus::Running};
    case LocalState::suspended: return {Phase::Suspended, JobStatus::Suspended};
    case LocalState::ended: break;
    }
    return {Phase::Ended, JobStatus::Done};
}

std::optional<Time> timeOf(const std::optional<Instant>& instant) {
    return instant ? std::optional(toTime(*instant)) : std::nullopt;
}

}  // namespace

Room roomTakenBy(const std::vector<const LocalJob*>& jobs) {
    Room taken;
    for (const LocalJob* job : jobs)
        taken = {taken.cpus + job->need.cpus, {taken.memory.count + job->need.memory.count}};
    return taken;
}

LocalJob newJob(const Launch& launch, Room need, Instant now) {
    const JobRequest& request = launch.request;
    LocalJob job;
    job.tag = launch.id;
    job.name = request.name;
    job.owner = launch.account.name;
    job.queue = request.queue;
    job.reservation = request.reservation;
    job.folder = launch.paths.root;
    job.need = need;
    job.gpuCount = request.resources.gpus ? request.resources.gpus : request.resources.gpusPerHost;
    job.gpuModel = request.resources.gpuModel;
    job.wallTime = request.wallTime;
    job.rerunnable = request.rerunnable;
    job.submitted = now;
    for (const std::optional<Seconds>& limit : {request.resources.cpuTime, request.resources.cpuTimePerHost}) {
        if (limit) job.cpuTimeLimit = std::min(job.cpuTimeLimit.value_or(*limit), *limit);
    }
    const auto memoryLimit = request.program.limits.find(Feature::MemoryLimit);
    if (memoryLimit != request.program.limits.end()) job.memoryLimit = Bytes{memoryLimit->second};
    return job;
}

SchedulerJob describe(const LocalJob& job, const std::string& host) {
    SchedulerJob described{.tag = job.tag};
    JobInfo& info = described.info;
    std::tie(described.phase, info.jobStatus) = meaningOf(job.state);
    info.jobId = std::to_string(job.id);
    info.jobName = job.name;
    info.ownerName = job.owner;
    info.queueName = job.queue;
    info.reservationId = job.reservation;
    info.nativeState = nameOf(job.state);
    info.reason = job.reason;
    if (job.state == LocalState::queued || job.isUnsettled) info.cause = job.cause;
    info.submissionTime = toTime(job.submitted);
    info.startTime = timeOf(job.started);
    info.endTime = timeOf(job.ended);
    if (job.state == LocalState::queued) info.estStartTime = timeOf(job.estimatedStart);
    if (job.hasProcesses()) {
        info.askedCpus = static_cast<int32_t>(job.need.cpus);
        info.askedMemory = job.need.memory;
    }
    if (job.hasProcesses() && job.wallTime) info.estEndTime = toTime(*job.started + *job.wallTime);
    if (job.started) info.executionHosts = {host};
    if (job.usage) {
        info.cpuTime = std::chrono::round<Seconds>(job.usage->cpuTime);
        info.memUsage = job.usage->memory;
    }
    if (job.state == LocalState::ended) info.outcome = job.verdict;
    if (job.waitStatus && WIFSIGNALED(*job.waitStatus)) info.signal = WTERMSIG(*job.waitStatus);
    if (job.waitStatus && WIFEXITED(*job.waitStatus)) info.exitCode = WEXITSTATUS(*job.waitStatus);
    return described;
}

SchedulerReservation describe(const LocalReservation& reservation, const std::string& host, Time now) {
    ReservationInfo info;
    info.reservationName = reservation.id;
    info.startTime = reservation.start;
    info.endTime = reservation.end;
    info.owner = reservation.owner;
    info.resources = {{host, reservation.room.cpus}};
    info.bookedMemory = reservation.room.memory;
    info.users = reservation.users;
    info.groups = reservation.groups;
    info.state = now < reservation.start ? ReservationState::Waiting : ReservationState::Active;
    return {info, reservation.tag};
}

}  // namespace gridgate::local
