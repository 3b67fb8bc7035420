#include "backends/slurm/backend.h"

#include "backends/slurm/job_parser.h"
#include "backends/slurm/options.h"
#include "backends/slurm/reservation_command.h"
#include "model/error.h"
#include "system/log.h"
#include "system/random.h"

namespace gridgate::slurm {
namespace {

// At 11 bytes each, well within the kernel's limit on one argument.
constexpr size_t kMostIdsInAnArgument = 10'000;

CommandProfile slurmProfile() {
    return {.tryAgain = {{"MaxSubmitJob", Scope::Account, kNoRoom},
                         {"GrpSubmitJob", Scope::Account, kNoRoom},
                         {"sleeping and retrying", Scope::Scheduler, kNoRoom},
                         {"MaxJobCount limit", Scope::Scheduler, kNoRoom},
                         {"Unable to create job record", Scope::Scheduler, kNoRoom},
                         {"Required node not available", Scope::Job},
                         {"Required partition not available", Scope::Queue},
                         {"Invalid user id", Scope::Account},
                         {"Invalid group id", Scope::Account},
                         {"System submissions disabled"},
                         {"I/O error writing script"},
                         {"Unable to process configuration file"},
                         {"Could not establish a configuration source"},
                         {"connect failure"},
                         {"connection refused"},
                         {"temporarily"},
                         {"in standby mode"},
                         {"authentication error"}},
            .inDoubt = {"timed out", "send failure", "receive failure", "shutdown failure", "zero bytes"}};
}

// The variable is not among the profile, since sbatch would pass it on to the job.
Invocation listing(Strings arguments) {
    return {.arguments = std::move(arguments), .environment = {{"SLURM_TIME_FORMAT", "%s"}}};
}

Invocation show(const std::string& entity) {
    return listing({"scontrol", "--all", "--oneliner", "show", entity});
}

// scancel makes a call to the controller for each argument, so the tasks of an array go in one: 7_[1,2,3].
Strings withTasksTogether(const Strings& nativeIds) {
    Strings arguments;
    std::map<std::string, Strings> tasksByArray;
    for (const std::string& id : nativeIds) {
        const std::vector<std::string_view> parts = split(id, "_");
        if (parts.size() == 2 && parseNumber<uint32_t>(parts.back())) {
            tasksByArray[std::string(parts.front())].emplace_back(parts.back());
        } else {
            arguments.push_back(id);
        }
    }
    for (const auto& [array, tasks] : tasksByArray)
        arguments.push_back(tasks.size() == 1 ? array + "_" + tasks.front()
                                              : fmt::format("{}_[{}]", array, join(tasks, ",")));
    return arguments;
}

// An array's number gives all its tasks.
std::string jobNumbersIn(const Strings& nativeIds) {
    std::set<std::string> numbers;
    for (const std::string& id : nativeIds) {
        if (numbers.size() < kMostIdsInAnArgument) numbers.emplace(split(id, "_").front());
    }
    return join({numbers.begin(), numbers.end()}, ",");
}

// A heading with nothing under it means an empty list only if the command went on to succeed.
template <class T>
Parsed<T> ifComplete(const Reply& reply, Parsed<T> parsed) {
    parsed.saysEmpty = parsed.saysEmpty && reply.done();
    return parsed;
}

// PrivateData hides the list for good. That is no outage, so the list counts as empty.
bool isPrivate(const Reply& reply) {
    return reply.verdict == Verdict::Refused && reply.mentions("Access/permission denied");
}

template <class T>
Parsed<T> unlessPrivate(const Reply& reply, Parsed<T> parsed) {
    parsed.saysEmpty = parsed.saysEmpty || isPrivate(reply);
    return parsed;
}

}  // namespace

SlurmBackend::SlurmBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, slurmProfile()), settings_(settings), translator_(settings) {}

bool SlurmBackend::mayBeJobId(std::string_view text) const {
    return parseNumber<uint32_t>(split(text, "_").front()) > 0U;
}

// While Slurm's table of jobs is full, sbatch would go on trying for two minutes.
// sbatch's variables override a script's directives, and its arguments override both. So where the site passes such
// variables, the directives are repeated as arguments, which leaves the variables to act as defaults.
Invocation SlurmBackend::submitCommand(const Submission& submission) const {
    Strings command = {"sbatch", "--parsable"};
    const auto isOption = [](const std::string& variable) { return variable.starts_with("SBATCH_"); };
    if (std::ranges::any_of(settings_.commandVariables, isOption))
        std::ranges::move(argumentsIn(submission.script), std::back_inserter(command));
    Invocation invocation = withFile(std::move(command), submission.launch.paths.script(), submission.script);
    invocation.stopAt = "retrying";
    return invocation;
}

std::optional<std::string> SlurmBackend::submittedId(const Reply& reply) const {
    return reply.done() ? parseSubmission(reply.out) : std::nullopt;
}

Status SlurmBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    if (action == JobAction::Cancel) {
        Strings command = withTasksTogether(nativeIds);
        command.insert(command.begin(), "scancel");
        return run({.arguments = command, .account = account});
    }
    // Plain "hold" by an operator is one that the job's owner could not release.
    static const std::map<JobAction, std::string> verbs = {
        {JobAction::Hold, "uhold"},    {JobAction::Release, "release"},     {JobAction::Suspend, "suspend"},
        {JobAction::Resume, "resume"}, {JobAction::Requeue, "requeuehold"}, {JobAction::Clear, "release"}};
    const bool forOperators = capabilities().operatorActions.contains(action);
    const Reply reply = run(
        {.arguments = {"scontrol", verbs.at(action), join(nativeIds, ",")}, .account = forOperators ? "" : account});
    if (action == JobAction::Clear && reply.done()) startWithoutPause(account, nativeIds);
    // A command that fails for one job has still moved the others, and each is then asked for again.
    const bool movedAlready = reply.mentions("Job is not running") || reply.mentions("Job is not suspended");
    // Slurm holds or releases a job that is too large for its partition, and then complains of its size.
    const bool movedAnyway = reply.mentions("partition configuration not available");
    return nativeIds.size() == 1 && (forOperators ? movedAlready : movedAnyway) ? Status{} : Status(reply);
}

// A requeued job would wait for two minutes, which is all that happens if this fails. It must still wait a moment,
// since a node refuses a launch in the second in which it revoked the job's last credential.
void SlurmBackend::startWithoutPause(const std::string& account, const Strings& nativeIds) {
    const Reply reply = run(
        {.arguments = {"scontrol", "update", "JobId=" + join(nativeIds, ","), "StartTime=now+2"}, .account = account});
    if (!reply.done()) log::debug("requeued jobs may wait before they start: {}", reply.reason);
}

void SlurmBackend::hurry(const std::vector<JobHandle>& jobs) {
    std::map<std::string, Strings> byAccount;
    for (const JobHandle& job : jobs) byAccount[job.account].push_back(job.nativeId);
    for (auto& [account, ids] : byAccount) {
        ids.resize(std::min(ids.size(), kMostIdsInAnArgument));
        startWithoutPause(account, ids);
    }
}

// sstat knows a job by its own number, which for an array's task is not in its id. It fails if any one job has gone.
std::map<std::string, CpuUse> SlurmBackend::cpuTimes(const Strings& nativeIds) {
    std::map<std::string, std::string> idsByNumber;
    std::set<std::string> tasks;
    for (const std::string& id : nativeIds) {
        if (parseNumber<uint32_t>(id) > 0U) idsByNumber[id] = id;
        if (contains(id, "_") && mayBeJobId(id)) tasks.insert(id);
    }
    const std::string running =
        tasks.empty() ? "" : run({{"squeue", "--all", "--noheader", "--states=RUNNING", "--format=%i %A"}}).out;
    for (const std::string_view line : split(running, "\n")) {
        const Strings cells = words(line);
        if (cells.size() == 2 && tasks.contains(cells[0]) && parseNumber<uint32_t>(cells[1]))
            idsByNumber[cells[1]] = cells[0];
    }
    Strings numbers;
    for (const auto& [number, id] : idsByNumber) {
        if (numbers.size() < kMostIdsInAnArgument) numbers.push_back(number);
    }
    if (numbers.empty()) return {};

    const Reply reply = run({{"sstat", "--allsteps", "--parsable2", "--noheader", "--format=JobID,AveCPU",
                              "--jobs=" + join(numbers, ",")}});
    std::map<std::string, CpuUse> times;
    for (const auto& [name, use] : parseCpuTimes(reply.out))
        times[idsByNumber.contains(name) ? idsByNumber.at(name) : name] = use;
    return times;
}

Status SlurmBackend::closeHost(const HostHandle& host, const std::string& note) {
    return run({{"scontrol", "update", "NodeName=" + host.name, "State=DRAIN", "Reason=" + note}});
}

Status SlurmBackend::reopenHost(const HostHandle& host) {
    return run({{"scontrol", "update", "NodeName=" + host.name, "State=UNDRAIN"}});
}

std::optional<int64_t> SlurmBackend::mostJobs() {
    return parseMaxJobCount(run({{"scontrol", "show", "config"}}).out);
}

// Not --json, which needs a plugin, changes with each version, and exits 0 when the controller is down.
Backend::Jobs SlurmBackend::squeue(const std::string& account, const Strings& options) {
    const Table table = jobTable(randomHex(6));
    Strings command = {"squeue", "--all", "--array", "--states=all", "--Format=" + table.format()};
    command.insert(command.end(), options.begin(), options.end());
    return list(runAs(account, listing(command)), [&](const Reply& reply) {
        Parsed<SchedulerJob> parsed = ifComplete(reply, parseJobs(reply.out, table));
        if (!options.empty() && reply.mentions("Invalid job id specified")) parsed.saysEmpty = true;
        return parsed;
    });
}

Backend::Jobs SlurmBackend::listJobs() {
    return squeue("", {});
}

Backend::Jobs SlurmBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    if (!nativeIds.empty()) return squeue(account, {"--jobs=" + jobNumbersIn(nativeIds)});

    // Slurm lists some of the jobs that it has refused, as having failed without a node.
    Jobs jobs = squeue(account, {"--user=" + account});
    std::erase_if(jobs, [](const SchedulerJob& job) {
        return job.info.outcome == Outcome::Failed && job.info.executionHosts.empty();
    });
    return jobs;
}

Backend::Jobs SlurmBackend::listEnded(const std::vector<JobHandle>& jobs, const std::string& account) {
    Strings ids;
    for (const JobHandle& job : jobs) {
        if (mayBeJobId(job.nativeId)) ids.push_back(job.nativeId);  // or sacct would fail for everyone
    }
    if (ids.empty()) return {};
    // Not --allocations, with which sacct does not add up the CPU time of a job's steps.
    const Invocation sacct = listing({"sacct", "--allusers", "--parsable2", "--jobs=" + jobNumbersIn(ids),
                                      fmt::format("--format={}", kAccountingFormat)});
    return list(runAs(account, sacct), [this](const Reply& reply) {
        Parsed<SchedulerJob> parsed = ifComplete(reply, parseAccounting(reply.out));
        mayHaveAccounting_ = !reply.mentions("accounting storage is disabled");
        if (!mayHaveAccounting_) parsed.saysEmpty = true;
        return parsed;
    });
}

std::vector<HostInfo> SlurmBackend::listHosts() {
    const Table table = nodeTable(randomHex(6));
    std::vector<HostInfo> hosts =
        list(listing({"sinfo", "--all", "--Node", "--Format=" + table.format()}),
             [&](const Reply& reply) { return unlessPrivate(reply, ifComplete(reply, parseNodes(reply.out, table))); });
    const Reply details = run(show("node"));
    if (!details.done() && !isPrivate(details)) fail(ErrorKind::Unavailable, "{}", details.reason);
    addPlatforms(details.out, hosts);

    const Lock lock(listedMutex_);
    addHiddenNodes(partitions_, hosts);
    sizes_.clear();
    for (const HostInfo& host : hosts) {
        if (host.cpuCount) sizes_[host.hostName] = *host.cpuCount;
    }
    return hosts;
}

std::vector<QueueInfo> SlurmBackend::listQueues() {
    return list(show("partition"), [&](const Reply& reply) {
        const Lock lock(listedMutex_);
        if (reply.done()) partitions_ = reply.out;
        return unlessPrivate(reply, parsePartitions(reply.out));
    });
}

Backend::Reservations SlurmBackend::listReservations() {
    return list(show("reservation"), [&](const Reply& reply) {
        const Lock lock(listedMutex_);
        return parseReservations(reply.out, sizes_);
    });
}

std::set<std::string> SlurmBackend::hostsBusyIn(const Interval& window) {
    std::set<std::string> busy;
    for (const auto& [info, tag] : listReservations()) {
        if (info.startTime >= window.end || info.endTime <= window.start) continue;
        for (const HostSlots& part : info.resources) busy.insert(part.hostName);
    }
    for (const SchedulerJob& job : listJobs()) {
        if (job.phase == Phase::Ended || job.info.estEndTime.value_or(window.end) <= window.start) continue;
        busy.insert(job.info.executionHosts.begin(), job.info.executionHosts.end());
    }
    return busy;
}

Result<std::string> SlurmBackend::makeReservation(const ReservationOrder& order) {
    std::set<std::string> busy;
    if (needsChosenHosts(order)) {
        if (!order.hosts) return Status{Verdict::TryAgain, "Slurm has not listed its nodes yet"};
        try {
            if (order.slots) busy = hostsBusyIn(order.window);
        } catch (const Error& error) {
            return Status{Verdict::TryAgain, error.what()};
        }
    }
    const Reply reply = run({.arguments = reservationCommand(order, settings_, busy), .environment = {{"TZ", "UTC"}}});
    if (!reply.done()) return Status(reply);
    return std::string(kReservationPrefix) + order.tag;
}

Status SlurmBackend::removeReservation(const std::string& nativeId) {
    return run({{"scontrol", "delete", "ReservationName=" + nativeId}});
}

}  // namespace gridgate::slurm
