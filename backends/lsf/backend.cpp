#include "backends/lsf/backend.h"

#include "backends/lsf/host_parser.h"
#include "backends/lsf/job_parser.h"
#include "backends/lsf/options.h"
#include "backends/lsf/queue_parser.h"
#include "backends/lsf/reservation_command.h"
#include "backends/lsf/reservation_parser.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate::lsf {
namespace {

CommandProfile lsfProfile() {
    return {.environment = {{"LSB_NTRIES", "1"}},  // or a command waits for ever for LSF to come back
            .tryAgain = {{"threshold reached", Scope::Account, kNoRoom},
                         {"Queue has been closed", Scope::Queue},
                         {"Bad user ID", Scope::Account},
                         {"LSF is down"},
                         {"cannot connect to LSF"},
                         {"LIM is down"},
                         {"cannot locate master LIM"},
                         {"try later"}},
            .inDoubt = {"not responding", "timed out", "time out", "sending/receiving a message"}};
}

// LSF says on standard error that there is nothing to list.
std::string bothStreams(const Reply& reply) {
    return reply.out + "\n" + reply.err;
}

Strings followedBy(Strings command, const Strings& more) {
    command.insert(command.end(), more.begin(), more.end());
    return command;
}

}  // namespace

LsfBackend::LsfBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, lsfProfile()), settings_(settings), system_(system), translator_(settings) {}

bool LsfBackend::mayBeJobId(std::string_view text) const {
    return isJobId(text);
}

// Unless the site has arranged otherwise, bsub reads #BSUB lines only from its standard input. So with a file they are
// given as arguments. At some sites it refuses with status 0.
Invocation LsfBackend::submitCommand(const Submission& submission) const {
    Strings command = settings_.scriptAsFile ? followedBy(argumentsIn(submission.script), {"/bin/sh"}) : Strings{};
    command.insert(command.begin(), "bsub");
    Invocation invocation = withFile(std::move(command), submission.launch.paths.script(), submission.script);
    invocation.failsWith = {"Job not submitted"};
    return invocation;
}

// LSF has no command that tells who its administrators are, among those that gridgate runs.
std::optional<Status> LsfBackend::checkRight(OperatorRight right) {
    const bool needsAdministrator = right == OperatorRight::Reserve || right == OperatorRight::CloseHosts;
    return needsAdministrator ? std::nullopt : std::optional(Status{});
}

std::optional<std::string> LsfBackend::submittedId(const Reply& reply) const {
    return parseSubmission(bothStreams(reply));
}

Status LsfBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    static const std::map<JobAction, std::string> programs = {{JobAction::Cancel, "bkill"},
                                                              {JobAction::Hold, "bstop"},
                                                              {JobAction::Release, "bresume"},
                                                              {JobAction::Suspend, "bstop"},
                                                              {JobAction::Resume, "bresume"}};
    for (const std::string& id : nativeIds) {
        if (!isJobId(id)) return {Verdict::Refused, fmt::format("\"{}\" is not the id of an LSF job", excerpt(id))};
    }
    if (action == JobAction::Requeue) return requeue(account, nativeIds);
    if (action == JobAction::Clear) return clear(account, nativeIds);
    const Reply reply = run({.arguments = followedBy({programs.at(action)}, nativeIds), .account = account});
    const bool isGone = nativeIds.size() == 1 && reply.mentions("has already finished");
    return action == JobAction::Cancel && isGone ? Status{} : Status(reply);
}

// bjobs fails if it lacks any one of them, and still prints the others.
Result<Backend::Jobs> LsfBackend::jobsNamed(const Strings& nativeIds) {
    const Reply reply = run({followedBy({"bjobs", "-a", "-o", jobFields(false), "-json"}, nativeIds)});
    Jobs jobs = parseJobs(reply.out, calendar()).records;
    if (jobs.size() == nativeIds.size()) return jobs;
    if (reply.done() || reply.verdict == Verdict::Refused) return Status{Verdict::Refused, "LSF does not list the job"};
    return Status{Verdict::TryAgain, reply.reason};
}

// brequeue refuses a job that is not running, such as one that it has requeued already.
Status LsfBackend::requeue(const std::string& account, const Strings& nativeIds) {
    Status requeued = run({.arguments = followedBy({"brequeue", "-H"}, nativeIds), .account = account});
    if (requeued.verdict != Verdict::Refused || nativeIds.size() > 1) return requeued;
    const Result<Jobs> listed = jobsNamed(nativeIds);
    if (!listed.done()) return {listed.verdict, requeued.reason};
    const SchedulerJob& job = listed.value.front();
    if (job.phase == Phase::Held) return {};
    if (job.phase != Phase::Queued) return requeued;
    if (job.info.nativeState == "EXIT") return {Verdict::TryAgain, "the job is on its way back to the queue"};
    return sendControl(JobAction::Hold, account, nativeIds);
}

// bresume would as readily undo a hold that a person has made since the last poll.
Status LsfBackend::clear(const std::string& account, const Strings& nativeIds) {
    const Result<Jobs> listed = jobsNamed(nativeIds);
    if (!listed.done()) return Status(listed);
    Strings held;
    for (const SchedulerJob& job : listed.value) {
        if (job.phase != Phase::Held) continue;
        if (job.info.cause == Cause::Unstated) return {Verdict::Refused, "its hold is not LSF's answer to a fault"};
        held.push_back(job.info.jobId);
    }
    return held.empty() ? Status{} : sendControl(JobAction::Release, account, held);
}

// To badmin, no name means the host that it runs on, and "all" means every one.
Status LsfBackend::administer(Strings command, const HostHandle& host) const {
    if (!madeOf(host.name, "._-") || host.name.starts_with('-') || host.name == "all")
        return {Verdict::Refused, fmt::format("\"{}\" is not the name of an LSF host", excerpt(host.name))};
    command.push_back(host.name);
    return run({.arguments = std::move(command), .failsWith = {"Host control failed"}});
}

Status LsfBackend::closeHost(const HostHandle& host, const std::string& note) {
    return administer({"badmin", "hclose", "-C", oneLine(note)}, host);
}

Status LsfBackend::reopenHost(const HostHandle& host) {
    return administer({"badmin", "hopen"}, host);
}

Backend::Jobs LsfBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    bool lacksRsvid = false;
    const auto listWith = [&](bool rsvid) {
        const Strings command = {"bjobs",          "-a",   "-X", "-u", account.empty() ? "all" : account, "-o",
                                 jobFields(rsvid), "-json"};
        Invocation bjobs = runAs(account, {followedBy(command, nativeIds)});
        if (!nativeIds.empty()) bjobs.succeedsWith = "is not found";  // it still prints the others
        return list(bjobs, [&](const Reply& reply) {
            Parsed<SchedulerJob> parsed = parseJobs(bothStreams(reply), calendar());
            if (!nativeIds.empty()) {  // an id that it does not have may get a record too
                std::erase_if(parsed.unreadable,
                              [](const std::string& each) { return contains(each, "is not found"); });
                parsed.saysEmpty = parsed.saysEmpty || (reply.mentions("is not found") && parsed.unreadable.empty());
            }
            lacksRsvid =
                rsvid && reply.verdict == Verdict::Refused && parsed.records.empty() && reply.mentions("rsvid");
            return parsed;
        });
    };
    try {
        return listWith(bjobsHasRsvid_);
    } catch (const Error& error) {
        if (!lacksRsvid) throw;
        log::warning("jobs from outside gridgate will have no ReservationID: {}", error.what());
    }
    bjobsHasRsvid_ = false;
    return listWith(false);
}

// Without -w or -l names are cut short, and without -X a group may stand for its hosts.
std::vector<HostInfo> LsfBackend::listHosts() {
    const auto table = [](const Reply& reply) { return Parsed<Fields>{hostTable(reply.out)}; };
    std::vector<HostInfo> hosts =
        list({{"bhosts", "-w", "-X"}}, [](const Reply& reply) { return parseHosts(reply.out); });
    addSizes(list({{"lshosts", "-w"}}, table), settings_.lsf, hosts);
    addLoads(list({{"lsload", "-l"}}, table), hosts);
    addSchedulingLoads(list({{"bhosts", "-l"}}, [](const Reply& reply) { return parseSchedulingLoads(reply.out); }),
                       hosts);
    addQueues(listQueues(), hosts);
    return hosts;
}

std::vector<QueueInfo> LsfBackend::listQueues() {
    return list({{"bqueues", "-l"}}, [](const Reply& reply) { return parseQueues(reply.out); });
}

Backend::Reservations LsfBackend::listReservations() {
    return list({{"brsvs", "-w"}},
                [&](const Reply& reply) { return parseReservations(bothStreams(reply), calendar()); });
}

Result<std::string> LsfBackend::makeReservation(const ReservationOrder& order) {
    const Reply reply = run({reservationCommand(order, settings_.lsf, zone())});
    return idOrFailure(parseNewReservation(bothStreams(reply)), reply, "brsvadd");
}

Status LsfBackend::removeReservation(const std::string& nativeId) {
    return run({{"brsvdel", nativeId}});
}

}  // namespace gridgate::lsf
