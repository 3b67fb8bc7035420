#include "backends/htcondor/backend.h"

#include "backends/htcondor/class_ad.h"
#include "backends/htcondor/cluster_parser.h"
#include "backends/htcondor/job_parser.h"
#include "backends/site_rules.h"
#include "system/log.h"
#include "system/machine.h"

namespace gridgate::htcondor {
namespace {

// Linux takes no argument longer than 128 KiB.
constexpr size_t kMostIdsInAConstraint = 5000;

// The history is read from its end, and to its very start for a job that it does not have.
constexpr const char* kMostHistoryRecordsRead = "100000";

CommandProfile htCondorProfile() {
    return {.tryAgain = {{"MAX_JOBS_PER_OWNER", Scope::Account, kNoRoom},
                         {"MAX_JOBS_SUBMITTED", Scope::Scheduler, kNoRoom},
                         {"can't find address"},
                         {"failed to connect"}},
            .inDoubt = {"timed out"},
            .refusesRoot = true};
}

// An empty queue is no output at all, so only a command that has no complaint is believed.
template <class T>
Parsed<T> unlessItComplained(Parsed<T> parsed, const Reply& reply) {
    if (!reply.done() || contains(lowerCase(reply.err), "error") || contains(lowerCase(reply.err), "failed")) {
        parsed.saysEmpty = false;
    }
    return parsed;
}

}  // namespace

HtCondorBackend::HtCondorBackend(const Settings& settings, System& system)
    : CommandBackend(settings, system, htCondorProfile()),
      settings_(settings),
      translator_(settings),
      thisHost_(describeMachine().hostName) {}

bool HtCondorBackend::mayBeJobId(std::string_view text) const {
    return isJobId(text);
}

Invocation HtCondorBackend::submitCommand(const Submission& submission) const {
    return withFile({"condor_submit", "-terse"}, submission.launch.paths.description(), submission.description, "-");
}

// The id is allotted before the schedd commits the job, which it may yet refuse to do.
std::optional<std::string> HtCondorBackend::submittedId(const Reply& reply) const {
    return reply.done() ? parseSubmission(reply.out) : std::nullopt;
}

// Without -terse, the answer names only the cluster.
std::optional<std::string> HtCondorBackend::idFromWord(const std::string& word) const {
    const std::string id = contains(word, ".") ? word : word + ".0";
    return isJobId(id) && id.ends_with(".0") ? std::optional(id) : std::nullopt;
}

Status HtCondorBackend::sendControl(JobAction action, const std::string& account, const Strings& nativeIds) {
    // These commands take any other word for a user, all of whose jobs are meant.
    if (!std::ranges::all_of(nativeIds, isJobId)) return {Verdict::Refused, "it has no HTCondor job id"};
    if (action == JobAction::Hold) {
        // A plain hold would evict a job that has started since the last poll.
        const Reply reply =
            run({.arguments = {"condor_hold", "-constraint", "JobStatus == 1 && " + amongJobs(nativeIds)},
                 .account = account});
        if (reply.verdict == Verdict::Refused && reply.mentions("couldn't find/hold")) {
            return {Verdict::Refused, "HTCondor no longer has it waiting"};
        }
        return {reply.verdict, reply.reason};
    }
    if (action == JobAction::Clear) {
        // A person may have held it since the last poll.
        return run({.arguments = {"condor_release", "-constraint", "HoldReasonCode != 1 && " + amongJobs(nativeIds)},
                    .account = account});
    }
    static const std::map<JobAction, std::string> programs = {{JobAction::Cancel, "condor_rm"},
                                                              {JobAction::Release, "condor_release"},
                                                              {JobAction::Suspend, "condor_suspend"},
                                                              {JobAction::Resume, "condor_continue"},
                                                              {JobAction::Requeue, "condor_hold"}};
    Strings arguments = nativeIds;
    arguments.insert(arguments.begin(), programs.at(action));
    return run({.arguments = arguments, .account = account});
}

// Jobs that are held at a limit, or may not start again, would stay for ever. Each poll names those that are left.
void HtCondorBackend::forget(const std::vector<JobHandle>& jobs) {
    std::map<std::string, Strings> byAccount;
    for (const JobHandle& job : jobs) byAccount[job.account].push_back(job.nativeId);
    for (auto& [account, ids] : byAccount) {
        ids.resize(std::min(ids.size(), kMostIdsInAConstraint));
        const Reply reply =
            run({.arguments = {"condor_rm", "-constraint", "(JobStatus == 1 || JobStatus == 5) && " + amongJobs(ids)},
                 .account = account});
        if (!reply.done()) log::debug("no ended job was removed: {}", reply.reason);
    }
}

Backend::Jobs HtCondorBackend::listJobs() {
    return listOwn("", {});
}

Backend::Jobs HtCondorBackend::listOwn(const std::string& account, const Strings& nativeIds) {
    Strings command = {"condor_q", "-allusers", "-json", "-attributes", kJobAttributes};
    if (!nativeIds.empty()) command.insert(command.end(), {"-constraint", amongJobs(nativeIds)});
    return list(runAs(account, {command}), [&](const Reply& reply) {
        return unlessItComplained(parseJobs(reply.out, onlyOrDefaultQueue(settings_)), reply);
    });
}

Backend::Jobs HtCondorBackend::listEnded(const std::vector<JobHandle>& jobs, const std::string& account) {
    Strings ids;
    for (const JobHandle& job : jobs) ids.push_back(job.nativeId);
    const bool few = ids.size() <= kMostIdsInAConstraint;
    const Invocation history{{"condor_history", "-json", "-attributes", kJobAttributes, "-scanlimit",
                              kMostHistoryRecordsRead, "-match",
                              few ? std::to_string(ids.size()) : kMostHistoryRecordsRead, "-constraint",
                              few ? amongJobs(ids) : "GridgateId =!= undefined"}};
    return list(runAs(account, history), [&](const Reply& reply) {
        if (reply.mentions("HISTORY is not defined") && !reply.done()) return Parsed<SchedulerJob>{.saysEmpty = true};
        return unlessItComplained(parseJobs(reply.out, onlyOrDefaultQueue(settings_)), reply);
    });
}

// Whole ads are large, and only a listing tells which resources to ask about; so a new one costs a second listing.
std::vector<HostInfo> HtCondorBackend::listHosts() {
    const Lock lock(hostsMutex_);
    const auto listMachines = [&]() REQUIRES(hostsMutex_) {
        // The collector leaves absent machines out unless the constraint mentions them.
        const Invocation status{{"condor_status", "-json", "-attributes", slotAttributes(resources_), "-constraint",
                                 "Absent =?= true || Absent =!= true"}};
        return list(status, [&](const Reply& reply) {
            hostsMutex_.assumeHeld();
            if (reply.done()) resources_ = parseResourceNames(reply.out);
            return unlessItComplained(parseMachines(reply.out), reply);
        });
    };
    const Strings asked = resources_;
    const std::vector<HostInfo> first = listMachines();
    std::vector<HostInfo> hosts = std::ranges::includes(asked, resources_) ? first : listMachines();
    for (HostInfo& host : hosts) host.queues = queueLabels(settings_);
    return hosts;
}

std::vector<QueueInfo> HtCondorBackend::listQueues() {
    return list({{"condor_status", "-schedd", "-json", "-attributes", kScheddAttributes}},
                [&](const Reply& reply) { return parseQueues(reply.out, thisHost_, settings_); });
}

}  // namespace gridgate::htcondor
