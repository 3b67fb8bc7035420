#include "service/health/job_facts.h"

namespace gridgate::health {

Demand demandOf(const Job& job, const JobInfo& listed) {
    Demand demand = job.demand.value_or(Demand{});
    if (!job.demand) demand.cpus = std::max(listed.askedCpus.value_or(1), 1);
    demand.memory = std::max(demand.memory, listed.askedMemory);
    return demand;
}

Job asJob(const OutsideJob& outside) {
    static const std::map<Phase, SubState> states = {{Phase::Queued, SubState::Queued},
                                                     {Phase::Held, SubState::Held},
                                                     {Phase::Running, SubState::Running},
                                                     {Phase::Suspended, SubState::Suspended},
                                                     {Phase::Ended, SubState::Ended}};
    const JobInfo& info = outside.info;
    Job job;
    job.account = info.ownerName;
    job.name = info.jobName;
    job.queue = info.queueName;
    job.reservation = info.reservationId;
    job.subState = states.contains(outside.phase) ? states.at(outside.phase)
                   : info.executionHosts.empty()  ? SubState::Queued
                                                  : SubState::Running;
    job.since = outside.since;
    job.nativeId = info.jobId;
    job.status = info.jobStatus;
    job.reason = info.reason;
    job.hosts = info.executionHosts;
    job.outcome = info.outcome;
    job.exitCode = info.exitCode;
    return job;
}

}  // namespace gridgate::health
