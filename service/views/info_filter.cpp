#include "service/views/info_filter.h"

#include "model/error.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

bool admits(const Strings& wanted, const Strings& values) {
    const auto isGiven = [&](const std::string& value) { return !value.empty() && isAmong(value, wanted); };
    return wanted.empty() || std::ranges::any_of(values, isGiven);
}

bool admitsState(const Strings& wanted, const Strings& values) {
    return wanted.empty() || std::ranges::find_first_of(wanted, values, equalIgnoringCase) != wanted.end();
}

void checkStates(const InfoFilter& filter, const Strings& possible) {
    for (const std::string& state : filter.states) {
        if (admitsState({state}, possible)) continue;
        failElement(ErrorKind::Invalid, "State", "\"{}\" is unknown; use one of: {}", excerpt(state),
                    join(possible, ", "));
    }
}

void checkUnused(const Strings& values, std::string_view filter, std::string_view kind) {
    if (!values.empty()) failElement(ErrorKind::Invalid, filter, "is not a filter for {}", kind);
}

Strings unionOf(std::initializer_list<Strings> lists) {
    Strings all;
    for (const Strings& list : lists) {
        for (const std::string& name : list) {
            if (!isAmong(name, all)) all.push_back(name);
        }
    }
    return all;
}

// Where a name has several meanings, such as Running, it is the JobStatus.
Strings statesOf(const JobInfo& job) {
    Strings states = {nameOf(job.jobStatus)};
    const auto add = [&](const auto& state) {
        if (state && !isAmong(nameOf(*state), namesOf(JobStatus{}))) states.push_back(nameOf(*state));
    };
    add(job.activityState);
    add(job.subState);
    add(job.outcome);
    return states;
}

}  // namespace

Matcher<HostInfo> hostMatcher(const InfoFilter& filter) {
    checkUnused(filter.owners, "Owner", "hosts");
    checkUnused(filter.sweeps, "Sweep", "hosts");
    checkStates(filter, unionOf({namesOf(HostState{}), namesOf(Occupancy{})}));
    return [filter](const HostInfo& host) {
        return admits(filter.names, {host.hostName}) && admits(filter.queues, host.queues) &&
               admitsState(filter.states, {nameOf(host.state), host.occupancy ? nameOf(*host.occupancy) : ""});
    };
}

Matcher<JobInfo> jobMatcher(const InfoFilter& filter) {
    checkStates(filter,
                unionOf({namesOf(JobStatus{}), namesOf(ActivityState{}), namesOf(SubState{}), namesOf(Outcome{})}));
    return [filter](const JobInfo& job) {
        return admits(filter.names, {job.activityId, job.jobId, job.jobName}) &&
               admits(filter.owners, {job.ownerName}) && admits(filter.queues, {job.queueName}) &&
               admits(filter.sweeps, {sweepOf(job.activityId)}) && admitsState(filter.states, statesOf(job));
    };
}

Matcher<QueueInfo> queueMatcher(const InfoFilter& filter) {
    checkUnused(filter.owners, "Owner", "queues");
    checkUnused(filter.sweeps, "Sweep", "queues");
    checkStates(filter, {"enabled", "disabled"});
    return [filter](const QueueInfo& queue) {
        return admits(filter.names, {queue.queueName}) && admits(filter.queues, {queue.queueName}) &&
               admitsState(filter.states, {queue.queueEnabled.value_or(true) ? "enabled" : "disabled"});
    };
}

Matcher<ReservationInfo> reservationMatcher(const InfoFilter& filter) {
    checkUnused(filter.queues, "Queue", "reservations");
    checkUnused(filter.sweeps, "Sweep", "reservations");
    checkStates(filter, namesOf(ReservationState{}));
    return [filter](const ReservationInfo& reservation) {
        if (isOver(reservation.state) && filter.states.empty() && filter.names.empty()) return false;
        return admits(filter.names, {reservation.reservationName, reservation.label}) &&
               admits(filter.owners, {reservation.owner}) && admitsState(filter.states, {nameOf(reservation.state)});
    };
}

}  // namespace gridgate
