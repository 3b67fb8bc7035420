// What PbsBackend does for queue health, all of it as the operator, and whether the operator may.
#include "backends/pbs/backend.h"
#include "backends/pbs/cluster_parser.h"
#include "backends/pbs/job_parser.h"

namespace gridgate::pbs {
namespace {

constexpr int64_t kFirstRerunSubstate = 60;
constexpr int64_t kLastRerunSubstate = 63;

Invocation forJobs(std::string_view command, const Strings& nativeIds) {
    Strings arguments = words(command);
    arguments.insert(arguments.end(), nativeIds.begin(), nativeIds.end());
    return {arguments};
}

bool hasLeftOrIsLeaving(const Attributes& job) {
    const int64_t substate = job.count("substate").value_or(0);
    return job.text("job_state") == "H" || (substate >= kFirstRerunSubstate && substate <= kLastRerunSubstate);
}

Status checkHostName(const HostHandle& host) {
    if (madeOf(host.name, "._-") && !host.name.starts_with('-')) return {};
    return {Verdict::Refused, fmt::format("\"{}\" is not the name of a PBS host", excerpt(host.name))};
}

}  // namespace

// A hold on a running job takes effect when it is requeued.
Status PbsBackend::requeue(const Strings& nativeIds) const {
    Reply reply = run(forJobs("qhold -h u", nativeIds));
    if (reply.done()) reply = run(forJobs("qrerun", nativeIds));
    if (reply.verdict != Verdict::Refused || nativeIds.size() > 1) return Status(reply);

    // qhold sets the hold before it calls on the node, so even one that failed may have left it.
    const Result<std::vector<Attributes>> listed = jobsNamed(nativeIds);
    if (!listed.done()) return {Verdict::Unknown, listed.reason};
    if (listed.value.empty() || !contains(listed.value.front().text("Hold_Types"), "u")) return Status(reply);
    const Attributes& job = listed.value.front();
    if (hasLeftOrIsLeaving(job)) return {};

    // Force would also override a job's refusal to be rerun.
    const bool needsForce =
        jobFrom(job, settings_).phase == Phase::Suspended || reply.mentions("could not connect to MOM");
    if (needsForce && job.flag("Rerunable") == true) reply = run(forJobs("qrerun -W force", nativeIds));
    if (reply.verdict == Verdict::Refused) run(forJobs("qrls -h u", nativeIds));
    return Status(reply);
}

// A manager's hold and a dependency are system holds too, so each job is looked at afresh.
Status PbsBackend::clear(const Strings& nativeIds) const {
    const Result<std::vector<Attributes>> listed = jobsNamed(nativeIds);
    if (!listed.done()) return Status(listed);
    if (listed.value.size() != nativeIds.size()) return {Verdict::Refused, "PBS does not list the job"};
    Strings held;
    for (const Attributes& each : listed.value) {
        const SchedulerJob job = jobFrom(each, settings_);
        if (job.phase != Phase::Held) continue;
        if (job.info.cause != Cause::HeldBeforeStart)
            return {Verdict::Refused, "its hold is not PBS's answer to a failed start"};
        held.push_back(job.info.jobId);
    }
    return releaseAsManager(held);
}

// The owner's qrls lifts only the user hold, and exits with 0 although PBS's own hold stays.
Status PbsBackend::clearOwnHolds(const Strings& nativeIds) const {
    Strings held;
    for (const Attributes& each : jobsNamed(nativeIds).value) {
        if (jobFrom(each, settings_).info.cause == Cause::HeldBeforeStart) held.push_back(each.name);
    }
    return releaseAsManager(held);
}

Status PbsBackend::releaseAsManager(const Strings& nativeIds) const {
    if (nativeIds.empty()) return {};
    Reply reply = run(forJobs("qrls -h s", nativeIds));
    if (reply.mentions("Unauthorized Request"))
        reply.reason = "only a PBS manager can lift PBS's own hold, with qrls -h s; " + reply.reason;
    return reply;
}

// pbsnodes acts on all of a host's vnodes at once.
Status PbsBackend::closeHost(const HostHandle& host, const std::string& note) {
    constexpr size_t kLongestComment = 79;  // pbsnodes cuts the rest, even inside a character
    if (Status name = checkHostName(host); !name.done()) return name;
    if (contains(host.nativeState, "offline")) {
        return {Verdict::Refused,
                fmt::format("{} has a vnode that is offline already, which reopening would undo", host.name)};
    }
    return run({{"pbsnodes", "-o", "-C", excerpt(note, kLongestComment), host.name}});
}

Status PbsBackend::reopenHost(const HostHandle& host) {
    if (Status name = checkHostName(host); !name.done()) return name;
    return run({{"pbsnodes", "-r", "-C", "", host.name}});
}

// Entries read "ann@host" or "ann@*". The server looks at the caller's rights before it looks for a node, so one that
// cannot exist tells whether the caller is an operator from this host.
std::optional<Status> PbsBackend::checkRight(OperatorRight right) {
    const Reply listing = run({{"qstat", "-f", "-w", "-B"}});
    const std::vector<Attributes> servers = parseServerListing(listing.out).records;
    if (servers.empty()) return Status{Verdict::TryAgain, wordsOf(listing, "qstat")};
    const Attributes& server = servers.front();
    const std::string account = operatorName();
    const auto need = [&](bool has, std::string_view role, std::string_view preface = "") -> Status {
        if (has) return {};
        return {Verdict::Refused,
                fmt::format("{0}it must be a PBS {1}: qmgr -c 'set server {1}s += {2}@HOST'", preface, role, account)};
    };
    const auto isOperator = [&] {
        return !run({{"pbsnodes", "-r", "gridgate-check.invalid"}}).mentions("Unauthorized");
    };
    const auto isIt = [&](const std::string& entry) { return entry.starts_with(account + "@"); };
    switch (right) {
    case OperatorRight::SeeAllJobs:
        return need(server.flag("query_other_jobs") != false || isOperator(), "operator",
                    "query_other_jobs is off, so ");
    case OperatorRight::Reserve:
        return server.flag("resv_enable") != false ? Status{}
                                                   : Status{Verdict::Refused, "the server's resv_enable is off"};
    case OperatorRight::Suspend:
    case OperatorRight::CloseHosts: return need(isOperator(), "operator");
    case OperatorRight::ClearHolds:
        return need(account == "root" || std::ranges::any_of(itemsIn(server.text("managers")), isIt), "manager");
    default: return Status{};
    }
}

}  // namespace gridgate::pbs
