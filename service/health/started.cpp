// What is the matter with a job that is held, has started, or moves its files.
#include "service/health/checks.h"

namespace gridgate::health::checks {
namespace {

Seconds timeInState(const JobFacts& facts, const ClusterView& cluster) {
    return std::max(cluster.now - facts.job.lastMove(), Seconds(0));
}

std::string onHosts(const Job& job) {
    if (job.hosts.empty()) return "";
    return " on " + job.hosts.front() + (job.hosts.size() > 1 ? fmt::format(" and {} more", job.hosts.size() - 1) : "");
}

std::string withReason(std::string_view text, const std::string& reason) {
    return fmt::format("{}{}{}", text, reason.empty() ? "" : ": ", excerpt(reason, 400));
}

std::string commandFor(const JobFacts& facts, std::string_view verb) {
    return facts.isOutside() ? fmt::format("{} it in the scheduler", verb)
                             : fmt::format("run gridgate {} {}", verb, facts.job.id);
}

// Only a job that is seen to be moving is said to need nothing.
std::string adviceWithoutTrouble(const JobFacts& facts, const ClusterView& cluster) {
    const Job& job = facts.job;
    if (job.subState == SubState::AwaitingFiles) return "Upload them; it starts when the last has come.";
    if (job.subState == SubState::Cancelling)
        return "Wait: the scheduler gives a job some time to stop, and gridgate repeats the cancel if it stays.";
    if (job.subState != SubState::Running) {
        if (!job.staging->note.empty()) return "Wait: gridgate tries again by itself.";
        if (!facts.isMovingFiles)
            return "Wait: other transfers have the places (staging.parallel, staging.parallel_per_user).";
        return "Wait: the transfer is under way.";
    }
    if (cluster.areJobsStale) return "Wait: the scheduler cannot be read, so this may be out of date.";
    if (facts.listed.jobId.empty() || facts.listed.jobStatus == JobStatus::Done)
        return "Wait: it has left the scheduler, and gridgate is waiting for the record in its folder.";
    return "Nothing needs doing.";
}

}  // namespace

MaybeFinding heldBySystem(const JobFacts& facts, ClusterView& /*cluster*/) {
    const Cause cause = facts.listed.cause;
    if (facts.job.isHeldOnRequest || (cause != Cause::HeldBeforeStart && cause != Cause::HeldAfterStart))
        return std::nullopt;
    return Finding{withReason("is held by the scheduler after a fault", facts.listed.reason),
                   fmt::format("Have the fault mended, then {}.", commandFor(facts, "release"))};
}

MaybeFinding heldByPolicy(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.job.isHeldOnRequest || facts.listed.cause != Cause::HeldByPolicy) return std::nullopt;
    return Finding{withReason("is held by a rule of the site's or its own", facts.listed.reason),
                   "Cancel it, and submit it again in a form that keeps to the rule."};
}

MaybeFinding held(const JobFacts& facts, ClusterView& cluster) {
    return Finding{fmt::format("has been held for {}, {}", readable(timeInState(facts, cluster)),
                               facts.job.isHeldOnRequest ? "on request" : "and not for any fault"),
                   fmt::format("To let it start, {}.", commandFor(facts, "release"))};
}

MaybeFinding yielding(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (!facts.job.isYielding()) return std::nullopt;
    const Yield& yield = *facts.job.yield;
    const bool isLeaving = yield.stage >= YieldStage::Requeuing || yield.grace == Seconds(0);
    return Finding{
        isLeaving ? "is being requeued" : fmt::format("is yielding, and has {} to checkpoint", readable(yield.grace)),
        yield.returnsAtOnce ? "Wait: it will start again." : "Wait: it will be held."};
}

MaybeFinding yielded(const JobFacts& facts, ClusterView& /*cluster*/) {
    const BoxedOptional<Yield>& yield = facts.job.yield;
    if (!yield || yield->stage != YieldStage::Held) return std::nullopt;
    const std::string release = commandFor(facts, "release");
    return Finding{"has yielded, and is held with nothing allocated",
                   yield->returnsAtOnce ? "Wait: it is being released."
                   : yield->forJob.empty()
                       ? fmt::format("To let it run again, {}.", release)
                       : fmt::format("Wait until activity {} has started, or {}.", yield->forJob, release)};
}

// A run that has lasted shows that the cause has passed.
MaybeFinding requeuedRepeatedly(const JobFacts& facts, ClusterView& cluster) {
    const Job& job = facts.job;
    const bool hasSettled = job.isOnHosts() && timeInState(facts, cluster) > std::chrono::hours(1);
    if (job.restarts < cluster.settings.health.requeues || hasSettled) return std::nullopt;
    return Finding{fmt::format("has been stopped and requeued by the scheduler {}", counted(job.restarts, "time")),
                   "Ask the administrator whether it is preempted or its hosts fail" +
                       (job.id.empty() ? "." : fmt::format("; gridgate events {} has the times.", job.id))};
}

MaybeFinding hostDown(const JobFacts& facts, ClusterView& cluster) {
    const std::string advice = "Wait for the host to come back, or cancel it and submit it again.";
    for (const std::string& name : facts.job.hosts) {
        const HostInfo* host = cluster.host(name);
        if (host != nullptr && host->state == HostState::down)
            return Finding{withReason(fmt::format("is on {}, which is down", name), host->reason), advice};
    }
    if (facts.listed.cause != Cause::HostLost) return std::nullopt;
    return Finding{fmt::format("is{}, and the scheduler has lost touch with it", onHosts(facts.job)), advice};
}

// Time spent suspended may not count, so without the scheduler's word the limit runs from the last resumption.
MaybeFinding pastLimit(const JobFacts& facts, ClusterView& cluster) {
    const Job& job = facts.job;
    if (facts.listed.cause == Cause::Completing || (!facts.listed.estEndTime && !job.wallTime)) return std::nullopt;
    const Seconds over =
        cluster.now - (facts.listed.estEndTime ? *facts.listed.estEndTime : job.lastMove() + *job.wallTime);
    if (over <= Seconds(0)) return std::nullopt;
    return Finding{fmt::format("still runs{} {} after its time limit{}", onHosts(job), readable(over),
                               job.wallTime ? " of " + readable(*job.wallTime) : ""),
                   "Cancel it if it is not wanted, and tell the administrator that the limit was not enforced.", over};
}

MaybeFinding noCpuUse(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.stalled == Seconds(0) || facts.listed.cause == Cause::Completing) return std::nullopt;
    return Finding{
        fmt::format("runs{}, but has used next to no CPU for {}", onHosts(facts.job), readable(facts.stalled)),
        "See in its output whether it waits for input, a lock or a licence, and cancel it if it hangs.", facts.stalled};
}

MaybeFinding stuckCompleting(const JobFacts& facts, ClusterView& cluster) {
    const bool isCancelling = facts.job.subState == SubState::Cancelling;
    if (!isCancelling && facts.listed.cause != Cause::Completing) return std::nullopt;
    const Seconds lasted = timeInState(facts, cluster);
    return Finding{withReason(fmt::format("has been {}{} for {}", isCancelling ? "under cancellation" : "completing",
                                          onHosts(facts.job), readable(lasted)),
                              facts.cancelFailure),
                   "Ask the administrator to look at the host: a process, an epilogue or a file system may hang.",
                   lasted};
}

MaybeFinding credentialExpired(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (!facts.job.staging->note.starts_with(kAwaitsCredential)) return std::nullopt;
    return Finding{withReason("waits for a new credential", facts.job.staging->note),
                   "Get a new proxy or token, and run gridgate delegate; the transfer then goes on."};
}

MaybeFinding stuckStaging(const JobFacts& facts, ClusterView& cluster) {
    const Job& job = facts.job;
    const std::string& note = job.staging->note;
    if (note.empty() && facts.stalled == Seconds(0)) return std::nullopt;  // it waits its turn
    const Seconds lasted = note.empty() ? facts.stalled : timeInState(facts, cluster);
    if (job.subState == SubState::AwaitingFiles) {
        return Finding{withReason(fmt::format("has lacked its files for {}", readable(lasted)), note),
                       "Upload them, or cancel it.", lasted};
    }
    return Finding{
        withReason(fmt::format("has been {} one file for {}",
                               job.subState == SubState::StagingIn ? "fetching" : "sending", readable(lasted)),
                   note),
        "Check the server at the other end, or cancel it.", lasted};
}

MaybeFinding suspended(const JobFacts& facts, ClusterView& cluster) {
    if (facts.listed.cause == Cause::Resources) {
        return Finding{
            withReason(fmt::format("is suspended{}, and the scheduler waits for room to resume it", onHosts(facts.job)),
                       facts.listed.reason),
            "Wait: it goes on by itself when its CPUs are free."};
    }
    return Finding{
        fmt::format("has been suspended{} for {}, and keeps its memory{}", onHosts(facts.job),
                    readable(timeInState(facts, cluster)),
                    cluster.capabilities.suspendedKeepSlots ? " and its slots" : ""),
        fmt::format("To continue it, {}. A Rerunnable job can yield what it keeps.", commandFor(facts, "resume"))};
}

MaybeFinding suspendedTooLong(const JobFacts& facts, ClusterView& cluster) {
    MaybeFinding finding = suspended(facts, cluster);
    finding->lasted = timeInState(facts, cluster);
    return finding;
}

MaybeFinding healthy(const JobFacts& facts, ClusterView& cluster) {
    static const std::map<SubState, std::string_view> doings = {{SubState::AwaitingFiles, "waiting for its files"},
                                                                {SubState::StagingIn, "due to fetch its inputs"},
                                                                {SubState::Running, "running"},
                                                                {SubState::StagingOut, "due to send its outputs"},
                                                                {SubState::Cancelling, "under cancellation"}};
    const Job& job = facts.job;
    const std::string text = fmt::format("has been {}{} for {}", doings.at(job.subState),
                                         job.isOnHosts() ? onHosts(job) : "", readable(timeInState(facts, cluster)));
    return Finding{withReason(text, job.staging ? job.staging->note : ""), adviceWithoutTrouble(facts, cluster)};
}

}  // namespace gridgate::health::checks
