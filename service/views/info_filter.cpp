#include "service/views/info_filter.h"

#include "model/error.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

using Values = std::initializer_list<std::string_view>;

// Every listener's filter meets every change, so these allocate nothing.
template <class Range = Values>
bool admits(const Strings& wanted, const Range& values) {
    const auto isGiven = [&](std::string_view value) { return !value.empty() && isAmong(value, wanted); };
    return wanted.empty() || std::ranges::any_of(values, isGiven);
}

template <class Range = Values>
bool admitsState(const Strings& wanted, const Range& values) {
    return wanted.empty() || std::ranges::find_first_of(wanted, values, equalIgnoringCase) != wanted.end();
}

void checkStates(const InfoFilter& filter, const Strings& possible) {
    for (const std::string& state : filter.states) {
        if (admitsState(Strings{state}, possible)) continue;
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

void checkHasNoJobFilters(const InfoFilter& filter, std::string_view kind) {
    checkUnused(filter.sweeps, "Sweep", kind);
    checkUnused(filter.prefixes, "Prefix", kind);
    checkUnused(filter.labels, "Label", kind);
    checkUnused(filter.identities, "Identity", kind);
    if (filter.since || filter.until)
        failElement(ErrorKind::Invalid, filter.since ? "Since" : "Until", "is not a filter for {}", kind);
}

// Where a name has several meanings, such as Running, it is the JobStatus.
bool admitsStateOf(const Strings& wanted, const JobInfo& job) {
    const auto finer = [](const auto& state) -> std::string_view {
        return state && !isAmong(nameOf(*state), namesOf(JobStatus{})) ? std::string_view(nameOf(*state)) : "";
    };
    return wanted.empty() || admitsState(wanted, {nameOf(job.jobStatus), finer(job.activityState), finer(job.subState),
                                                  finer(job.outcome)});
}

// For each name, the values that are wanted. An absent one stands for any value.
using WantedLabels = std::map<std::string, std::vector<std::optional<std::string>>>;

WantedLabels wantedLabels(const Strings& written) {
    WantedLabels wanted;
    for (const std::string& each : written) {
        auto [name, value] = WrittenLabel::from(each);
        if (!isLabelName(name))
            failElement(ErrorKind::Invalid, "Label", "is \"{}\"; it must be NAME=VALUE, or NAME", excerpt(each));
        wanted[name].push_back(std::move(value));
    }
    return wanted;
}

bool admitsLabels(const WantedLabels& wanted, const Labels& labels) {
    return std::ranges::all_of(wanted, [&](const auto& each) {
        const auto found = labels.find(each.first);
        return found != labels.end() && (isAmong(std::nullopt, each.second) || isAmong(found->second, each.second));
    });
}

bool admitsTime(const InfoFilter& filter, std::optional<Time> time) {
    return (!filter.since || time >= filter.since) && (!filter.until || (time && time < filter.until));
}

bool admitsPrefix(const Strings& wanted, std::string_view id) {
    const auto fits = [&](const std::string& prefix) { return !id.empty() && id.starts_with(prefix); };
    return wanted.empty() || std::ranges::any_of(wanted, fits);
}

// A job's id in the scheduler may change, and no scheduler's id has this form.
bool isActivityId(std::string_view name) {
    constexpr size_t kLength = 16;
    return split(name, "_").front().size() == kLength && name.find_first_not_of("0123456789abcdef_") == name.npos;
}

// A job that never ran may keep the status Pending for as long as its scheduler lists it.
std::set<Outcome> outcomesAdmittedBy(const Strings& states) {
    std::set<Outcome> outcomes;
    for (const std::string& name : namesOf(Outcome{})) {
        Job job;
        job.subState = SubState::Ended;
        job.outcome = parseName<Outcome>(name);
        for (const JobStatus status : {JobStatus::Done, JobStatus::Pending}) {
            job.status = job.outcome == Outcome::NotRun ? status : JobStatus::Done;
            if (admitsStateOf(states, infoOf(job))) outcomes.insert(job.outcome.value());
        }
    }
    return outcomes;
}

bool admitsDormantJobs(const Strings& states) {
    return std::ranges::any_of(std::array{SubState::Accepted, SubState::Held}, [&](SubState state) {
        Job job;
        job.subState = state;
        return admitsStateOf(states, infoOf(job));
    });
}

Marks hashesOf(const Strings& texts) {
    Marks marks(texts.size());
    std::ranges::transform(texts, marks.begin(), std::hash<std::string>());
    return marks;
}

}  // namespace

Matcher<HostInfo> hostMatcher(const InfoFilter& filter) {
    checkUnused(filter.owners, "Owner", "hosts");
    checkHasNoJobFilters(filter, "hosts");
    checkStates(filter, unionOf({namesOf(HostState{}), namesOf(Occupancy{})}));
    return [filter](const HostInfo& host) {
        return admits(filter.names, {host.hostName}) && admits(filter.queues, host.queues) &&
               admitsState(filter.states,
                           {nameOf(host.state), host.occupancy ? nameOf(*host.occupancy) : std::string()});
    };
}

Matcher<JobInfo> lastingJobMatcher(const InfoFilter& filter) {
    const Strings ids = std::ranges::all_of(filter.names, isActivityId) ? filter.names : Strings();
    return [filter, ids, labels = wantedLabels(filter.labels)](const JobInfo& job) {
        return admits(ids, {job.activityId, job.jobName, job.jobId}) &&
               admits(filter.owners, {job.ownerName, job.identity}) && admits(filter.identities, {job.identity}) &&
               admitsLabels(labels, job.labels) && admitsTime(filter, job.submissionTime) &&
               admitsPrefix(filter.prefixes, job.activityId) &&
               (filter.sweeps.empty() || admits(filter.sweeps, {sweepOf(job.activityId)}));
    };
}

Matcher<JobInfo> jobMatcher(const InfoFilter& filter) {
    static const Strings states =
        unionOf({namesOf(JobStatus{}), namesOf(ActivityState{}), namesOf(SubState{}), namesOf(Outcome{})});
    checkStates(filter, states);
    return [filter, couldMatch = lastingJobMatcher(filter)](const JobInfo& job) {
        return couldMatch(job) && admits(filter.names, {job.activityId, job.jobId, job.jobName}) &&
               admits(filter.queues, {job.queueName}) && admitsStateOf(filter.states, job);
    };
}

JobSearch searchFor(const InfoFilter& filter, const Caller& viewer) {
    JobSearch search = JobSearch::seenBy(viewer);
    if (!filter.states.empty()) {
        search.withDormant = admitsDormantJobs(filter.states);
        search.outcomes = outcomesAdmittedBy(filter.states);
    }
    search.names = filter.names;
    for (const std::string& sweep : filter.sweeps) search.idPrefixes.push_back(MemberId::prefixIn(sweep));
    if (search.idPrefixes.empty()) search.idPrefixes = filter.prefixes;
    for (const auto& [name, values] : wantedLabels(filter.labels)) {
        for (const std::optional<std::string>& value : values) search.labels.emplace_back(name, value);
    }
    if (filter.since || filter.until)
        search.accepted = {filter.since.value_or(Time::min()), filter.until.value_or(Time::max())};
    if (!search.owner && filter.identities.size() == 1) search.owner = filter.identities.front();
    if (!search.owner) search.ownersOrAccounts = filter.identities.empty() ? filter.owners : filter.identities;
    return search;
}

Marks marksOf(const JobInfo& job) {
    Strings texts = {job.activityId, job.jobId, job.jobName, std::string(sweepOf(job.activityId))};
    for (const auto& [name, value] : job.labels) texts.insert(texts.end(), {name, join({name, value}, "=")});
    return hashesOf(texts);
}

Marks marksOf(const InfoFilter& filter) {
    if (!filter.names.empty() && std::ranges::all_of(filter.names, isActivityId)) return hashesOf(filter.names);
    return hashesOf(filter.sweeps.empty() ? filter.labels : filter.sweeps);
}

Matcher<QueueInfo> queueMatcher(const InfoFilter& filter) {
    checkUnused(filter.owners, "Owner", "queues");
    checkHasNoJobFilters(filter, "queues");
    checkStates(filter, {"enabled", "disabled"});
    return [filter](const QueueInfo& queue) {
        return admits(filter.names, {queue.queueName}) && admits(filter.queues, {queue.queueName}) &&
               admitsState(filter.states, {queue.queueEnabled.value_or(true) ? "enabled" : "disabled"});
    };
}

Matcher<ReservationInfo> reservationMatcher(const InfoFilter& filter) {
    checkUnused(filter.queues, "Queue", "reservations");
    checkHasNoJobFilters(filter, "reservations");
    checkStates(filter, namesOf(ReservationState{}));
    return [filter](const ReservationInfo& reservation) {
        if (isOver(reservation.state) && filter.states.empty() && filter.names.empty()) return false;
        return admits(filter.names, {reservation.reservationName, reservation.label}) &&
               admits(filter.owners, {reservation.owner}) && admitsState(filter.states, {nameOf(reservation.state)});
    };
}

}  // namespace gridgate
