#include "backends/gridengine/backend.h"

#include "backends/gridengine/accounting_parser.h"
#include "backends/gridengine/cluster_parser.h"
#include "backends/gridengine/job_parser.h"
#include "backends/gridengine/reservation_command.h"

namespace gridgate::gridengine {
namespace {

// qconf asks the qmaster once for each host, so a large cluster's capacities are kept for longer.
constexpr Milliseconds kCapacitiesLastPerHost(100);

// For the clocks of the service and the execution hosts.
constexpr Seconds kClockDifferenceAllowed(600);

CommandProfile gridEngineProfile() {
    return {.tryAgain = {{"jobs are allowed per user", Scope::Account, kNoRoom},
                         {"jobs are allowed per cluster", Scope::Scheduler, kNoRoom},
                         {"can't resolve user", Scope::Account},
                         {"can't resolve group", Scope::Account},
                         {"commlib error"},
                         {"unable to contact qmaster"},
                         {"unable to send message to qmaster"}},
            .inDoubt = {"failed receiving gdi request", "got read error", "send timeout"}};
}

// Some times are printed without a zone, and an hour of each year would be ambiguous in a local one.
Invocation inUtc(Strings arguments) {
    return {.arguments = std::move(arguments), .environment = {{"TZ", "UTC"}}};
}

// Those that someone else has disabled are theirs to enable. The state reads "all.q=d short.q=a".
std::string enabledInstancesOf(const HostHandle& host) {
    const Strings states = words(host.nativeState);
    Strings instances;
    for (const std::string& queue : host.queues) {
        const auto isDisabled = [&](const std::string& state) {
            return state.starts_with(queue + "=") && contains(state.substr(queue.size()), "d");
        };
        if (std::ranges::none_of(states, isDisabled)) instances.push_back(fmt::format("{}@{}", queue, host.name));
    }
    return join(instances, ",");
}

// From version 9.2, Open Cluster Scheduler may go on listing a job that has finished. Accounting tells how it did.
Backend::Jobs withoutFinished(Backend::Jobs jobs) {
    std::erase_if(jobs, [](const SchedulerJob& job) { return job.phase == Phase::Ended; });
    return jobs;
}

template <class Parse>
auto ofOutput(Parse parse) {
    return [parse](const Reply& reply) { return parse(reply.out); };
}

}  // namespace

GridEngineBackend::GridEngineBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, gridEngineProfile()),
      settings_(settings),
      system_(system),
      translator_(settings) {}

bool GridEngineBackend::mayBeJobId(std::string_view text) const {
    return parseNumber<uint32_t>(split(text, ".").front()) > 0U;
}

// An sge_request file may set these otherwise, and only the command line can say how the script is to be read.
Invocation GridEngineBackend::submitCommand(const Submission& submission) const {
    return withFile({"qsub", "-terse", "-b", "n", "-C", "#$", "-sync", "n", "-now", "n"},
                    submission.launch.paths.script(), submission.script);
}

std::optional<std::string> GridEngineBackend::submittedId(const Reply& reply) const {
    return reply.verdict == Verdict::Refused ? std::nullopt : parseSubmission(reply.out);
}

// An array reads "7.1-4:1".
std::optional<std::string> GridEngineBackend::idFromWord(const std::string& word) const {
    return parseSubmission(word);
}

std::optional<Status> GridEngineBackend::checkRight(OperatorRight right) {
    if (right != OperatorRight::Reserve && right != OperatorRight::CloseHosts) return Status{};
    const std::string account = operatorName();
    const Reply privileged = run({{"qconf", "-sm", "-so"}});
    if (!privileged.done() && privileged.verdict != Verdict::Refused) return Status(privileged);
    if (isAmong(account, words(privileged.out))) return Status{};
    if (right == OperatorRight::CloseHosts)
        return Status{Verdict::Refused, "it must be a Grid Engine operator: qconf -ao " + account};

    // An entry that starts with "@" is a Unix group.
    Strings names = {account};
    for (const std::string& group : system_.asOperator().account().groups) names.push_back("@" + group);
    std::string userset = run({{"qconf", "-su", "arusers"}}).out;
    std::ranges::replace(userset, ',', ' ');
    const Strings entries = words(userset.substr(std::min(userset.find("entries"), userset.size())));
    if (std::ranges::find_first_of(entries, names) != entries.end()) return Status{};
    return Status{Verdict::Refused, fmt::format("it must be in the userset arusers: qconf -au {} arusers", account)};
}

Status GridEngineBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    static const std::map<JobAction, Strings> commands = {
        {JobAction::Cancel, {"qdel"}},         {JobAction::Hold, {"qhold"}},
        {JobAction::Release, {"qrls"}},        {JobAction::Suspend, {"qmod", "-sj"}},
        {JobAction::Resume, {"qmod", "-usj"}}, {JobAction::Requeue, {"qmod", "-f", "-rj"}},
        {JobAction::Clear, {"qmod", "-cj"}}};
    const auto send = [&](JobAction step) -> Status {
        Strings arguments = commands.at(step);
        arguments.push_back(join(nativeIds, ","));
        const Reply reply = run({.arguments = std::move(arguments), .account = account});
        // This one's exit code means nothing: it is 1 for success.
        if (step == JobAction::Clear && reply.mentions("cleared error state")) return {};
        if (reply.done() && reply.mentions("can not be applied")) return {Verdict::Refused, wordsOf(reply, "qmod")};
        return {reply.verdict, reply.reason};
    };
    // A job in the error state counts as held.
    if (action == JobAction::Release) std::ignore = send(JobAction::Clear);
    if (action != JobAction::Requeue) return send(action);

    // A hold on a running job takes effect when it is rescheduled.
    if (Status held = send(JobAction::Hold); !held.done()) return held;
    Status requeued = send(JobAction::Requeue);
    if (requeued.verdict == Verdict::Refused && nativeIds.size() == 1) std::ignore = send(JobAction::Release);
    return requeued;
}

Status GridEngineBackend::closeHost(const HostHandle& host, const std::string& /*note*/) {
    return run({{"qmod", "-d", enabledInstancesOf(host)}});
}

Status GridEngineBackend::reopenHost(const HostHandle& host) {
    return run({{"qmod", "-e", enabledInstancesOf(host)}});
}

Backend::Jobs GridEngineBackend::listJobs() {
    Jobs jobs = withoutFinished(list({{"qstat", "-u", "*", "-s", "a", "-g", "t", "-xml"}}, ofOutput(parseJobs)));
    if (jobs.empty()) return jobs;
    return withDetails(std::move(jobs), list({{"qstat", "-j", "*", "-xml"}}, ofOutput(parseJobDetails)),
                       settings_.gridEngine.memoryResource);
}

// Only the listing has a job's state, so one that is found by its number alone is taken to be alive in an unknown one.
Backend::Jobs GridEngineBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    Jobs jobs = list(runAs(account, {{"qstat", "-u", account, "-s", "a", "-g", "t", "-xml"}}), ofOutput(parseJobs));
    if (jobs.empty() && nativeIds.empty()) return jobs;
    std::set<std::string> numbers;
    for (const std::string& id : nativeIds) numbers.emplace(split(id, ".").front());
    const std::string wanted = numbers.empty() ? "*" : join({numbers.begin(), numbers.end()}, ",");
    const std::vector<JobDetails> details =
        list(runAs(account, {{"qstat", "-j", wanted, "-xml"}}), ofOutput(parseJobDetails));
    for (const JobDetails& each : details) {
        const auto isIt = [&](const SchedulerJob& job) { return job.info.jobId == each.number; };
        if (!isAmong(each.number, nativeIds) || std::ranges::any_of(jobs, isIt)) continue;
        JobInfo& unlisted = jobs.emplace_back().info;
        unlisted.jobId = each.number;
        unlisted.jobStatus = JobStatus::Unknown;
    }
    return withDetails(withoutFinished(std::move(jobs)), details, settings_.gridEngine.memoryResource);
}

// Of the resources that memory is asked by, only h_vmem is a limit.
JobLimits GridEngineBackend::limitsInForce(JobLimits asked, const std::string& queue) const {
    if (settings_.gridEngine.memoryResource != "h_vmem") asked.memory.reset();
    const Lock lock(queuesMutex_);
    if (const auto found = longestByQueue_.find(queue); !asked.wallTime && found != longestByQueue_.end())
        asked.wallTime = found->second;
    return asked;
}

// qacct takes one job's number or none, and reads its whole file either way.
Backend::Jobs GridEngineBackend::accountingOf(const std::vector<JobHandle>& jobs, const std::string& account) const {
    const Time since = std::ranges::min(jobs, {}, &JobHandle::accepted).accepted - kClockDifferenceAllowed;
    const auto hasFirstAccount = [&](const JobHandle& job) { return job.account == jobs.front().account; };
    const auto numberOf = [](const JobHandle& job) { return std::string(split(job.nativeId, ".").front()); };
    const auto hasOtherNumber = [&](const JobHandle& job) { return numberOf(job) != numberOf(jobs.front()); };
    Strings arguments = {"qacct", "-j", numberOf(jobs.front())};
    if (std::ranges::any_of(jobs, hasOtherNumber))
        arguments = {"qacct", "-j", "-b", Zone("UTC").format(kTimeArgument, since)};
    if (std::ranges::all_of(jobs, hasFirstAccount)) arguments.insert(arguments.end(), {"-o", jobs.front().account});

    // It fails if it has no record yet, and if this host has no accounting file. Neither is worth waiting for for ever.
    const Reply reply = run(runAs(account, inUtc(arguments)));
    if (!reply.done() && reply.verdict != Verdict::Refused) fail(ErrorKind::Unavailable, "{}", reply.reason);
    std::map<std::string, JobLimits> wanted;
    for (const JobHandle& job : jobs) wanted[job.nativeId] = job.limits;
    Jobs records = parseAccounting(reply.out, [&](const std::string& id, const std::string& queue) {
        return limitsInForce(wanted.contains(id) ? wanted.at(id) : JobLimits{}, queue);
    });
    std::erase_if(records, [&](const SchedulerJob& record) { return !wanted.contains(record.info.jobId); });
    return records;
}

// A job that was deleted while it waited has no accounting record, but the qmaster lists the last few that left it.
Backend::Jobs GridEngineBackend::listEnded(const std::vector<JobHandle>& jobs, const std::string& account) {
    if (jobs.empty()) return {};
    Jobs ended = accountingOf(jobs, account);
    std::set<std::string> neverRan;
    for (const JobHandle& job : jobs) {
        if (!job.claimed) neverRan.insert(job.nativeId);
    }
    for (const SchedulerJob& record : ended) neverRan.erase(record.info.jobId);
    if (neverRan.empty()) return ended;
    Reply left = run({{"qstat", "-u", "*", "-s", "z", "-xml"}});
    if (left.verdict == Verdict::Refused) left = run({{"qstat", "-u", "*", "-s", "a", "-xml"}});  // version 9.2's way
    for (SchedulerJob& gone : parseJobs(left.out).records) {
        if (gone.phase != Phase::Ended || !neverRan.contains(gone.info.jobId)) continue;
        gone.info.outcome = Outcome::Cancelled;
        ended.push_back(std::move(gone));
    }
    return ended;
}

GridEngineBackend::Complexes GridEngineBackend::complexesOf(const std::vector<Host>& hosts) {
    Strings arguments = {"qconf", "-se", "global"};
    for (const Host& host : hosts) {
        if (!host.remaining.empty()) arguments.insert(arguments.end(), {"-se", host.info.hostName});
    }
    arguments.emplace_back("-sc");
    const Lock lock(complexesMutex_);
    if (complexesRead_ && system_.steadyNow() - *complexesRead_ < kCapacitiesLastPerHost * std::ssize(hosts))
        return complexes_;
    const Reply reply = run({arguments});
    if (!reply.done()) fail(ErrorKind::Unavailable, "{}", reply.reason);
    complexesRead_ = system_.steadyNow();
    return complexes_ = {parseCapacities(reply.out), parseBooleans(reply.out)};
}

HostGroups GridEngineBackend::groupsIn(const std::vector<Quota>& quotas) const {
    HostGroups groups;
    for (const Quota& quota : quotas) {
        for (const std::string& term : quota.hosts) {
            const std::string name = term.substr(term.starts_with('!') ? 1 : 0);
            if (!name.starts_with('@') || groups.contains(name)) continue;
            groups[name] = words(run({{"qconf", "-shgrp_resolved", name}}).out);
        }
    }
    return groups;
}

std::vector<HostInfo> GridEngineBackend::listHosts() {
    std::vector<Host> listed = list({{"qhost", "-xml", "-q", "-F"}}, ofOutput(parseHosts));
    const auto [capacities, booleans] = complexesOf(listed);
    const std::vector<Quota> quotas = list({{"qquota", "-u", "*", "-xml"}}, ofOutput(parseQuotas));
    const HostGroups groups = groupsIn(quotas);
    std::vector<HostInfo> hosts;
    hosts.reserve(listed.size());
    for (Host& host : listed) {
        host.info.features = featuresOf(host, booleans);
        hosts.push_back(completed(std::move(host), capacities, quotas, groups, settings_.gridEngine));
    }
    return hosts;
}

std::vector<QueueInfo> GridEngineBackend::listQueues() {
    std::vector<QueueInfo> queues = list({{"qstat", "-g", "c", "-ext", "-xml"}}, ofOutput(parseQueues));
    if (queues.empty()) return queues;
    Strings names;
    for (const QueueInfo& queue : queues) names.push_back(queue.queueName);
    const Reply reply = run({{"qconf", "-sq", join(names, ",")}});
    if (!reply.done()) fail(ErrorKind::Unavailable, "{}", reply.reason);
    addQueueSettings(reply.out, queues);
    const Lock lock(queuesMutex_);
    for (const QueueInfo& queue : queues) longestByQueue_[queue.queueName] = queue.walltime;
    return queues;
}

Backend::Reservations GridEngineBackend::listReservations() {
    Strings ids;
    for (const SchedulerReservation& each : list(inUtc({"qrstat", "-u", "*", "-xml"}), ofOutput(parseReservations))) {
        ids.push_back(each.info.reservationName);
    }
    if (ids.empty()) return {};
    return list(inUtc({"qrstat", "-ar", join(ids, ","), "-xml"}), ofOutput(parseReservations));
}

Result<std::string> GridEngineBackend::makeReservation(const ReservationOrder& order) {
    if (!order.slots && !order.hosts) return Status{Verdict::TryAgain, "the hosts have not been listed yet"};
    const ReservationCommand command = reservationCommand(order, settings_, zone());
    Invocation invocation = command.inUtc ? inUtc(command.arguments) : Invocation{command.arguments};
    Reply reply = run(invocation);
    // Even one second late is refused. Without a start, it begins at once.
    if (!reply.done() && reply.mentions("start time is in the past")) {
        const auto start = std::ranges::find(invocation.arguments, "-a");
        invocation.arguments.erase(start, start + 2);
        reply = run(invocation);
    }
    return idOrFailure(parseGrant(reply.out), reply, "qrsub");
}

Status GridEngineBackend::removeReservation(const std::string& nativeId) {
    return run({{"qrdel", nativeId}});
}

}  // namespace gridgate::gridengine
