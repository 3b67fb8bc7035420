#include "backends/lsf/states.h"

#include "backends/state_meaning.h"

namespace gridgate::lsf {
namespace {

constexpr std::pair<std::string_view, StateMeaning> kJobStates[] = {
    {"PEND", {JobStatus::Pending, Phase::Queued}},
    {"PSUSP", {JobStatus::Pending, Phase::Held}},
    {"WAIT", {JobStatus::Pending, Phase::Queued, "it is waiting for its turn in a chunk of jobs"}},
    {"PROV", {JobStatus::Pending, Phase::Queued, "its host is being woken or provisioned"}},
    {"RUN", {JobStatus::Running, Phase::Running}},
    {"USUSP", {JobStatus::Suspended, Phase::Suspended}},
    {"SSUSP", {JobStatus::Suspended, Phase::Suspended, "LSF has suspended it, or has not resumed it yet"}},
    {"DONE", {JobStatus::Done, Phase::Ended, "", Outcome::Succeeded}},
    {"EXIT", {JobStatus::Done, Phase::Ended, "", Outcome::Failed}},
    {"UNKWN", {JobStatus::Unknown, Phase::Unknown, "LSF has lost contact with its host"}},
    {"ZOMBI", {JobStatus::Unknown, Phase::Unknown, "it was killed or requeued while its host could not be reached"}},
};

// Any other reason is a failure, in LSF's words.
constexpr std::pair<std::string_view, Outcome> kExitReasons[] = {
    {"TERM_RUNLIMIT", Outcome::TimedOut},     {"TERM_CPULIMIT", Outcome::TimedOut},
    {"TERM_DEADLINE", Outcome::TimedOut},     {"TERM_WINDOW", Outcome::TimedOut},
    {"TERM_MEMLIMIT", Outcome::OutOfMemory},  {"TERM_SWAP", Outcome::OutOfMemory},
    {"TERM_OWNER", Outcome::Cancelled},       {"TERM_ADMIN", Outcome::Cancelled},
    {"TERM_FORCE_OWNER", Outcome::Cancelled}, {"TERM_FORCE_ADMIN", Outcome::Cancelled},
    {"TERM_BUCKET_KILL", Outcome::Cancelled}, {"TERM_ZOMBIE", Outcome::NodeFailed},
    {"TERM_RC", Outcome::NodeFailed},         {"TERM_REMOVE_HUNG_JOB", Outcome::NodeFailed},
    {"TERM_ORPHAN_SYSTEM", Outcome::NotRun},  {"TERM_PRE_EXEC_FAIL", Outcome::NotRun},
    {"TERM_CWD_NOTEXIST", Outcome::NotRun},
};

struct Wording {
    std::string_view state;
    std::string_view phrase;
    Cause cause;
    std::string_view alsoPhrase{};
};

// The first row that matches decides, so what holds for the whole job comes before what holds for some hosts.
// A queue's time window opens again by itself, so it does not count as closed.
constexpr Wording kCauses[] = {
    {"UNKWN", "", Cause::HostLost},
    {"ZOMBI", "", Cause::HostLost},
    {"SSUSP", "", Cause::Resources},
    {"PSUSP", "suspended by the user", Cause::Unstated},
    {"PSUSP", "admin", Cause::Unstated},
    {"PSUSP", "pre-exec", Cause::HeldBeforeStart, "limit"},
    {"PSUSP", "requeue", Cause::HeldAfterStart, "limit"},
    {"PSUSP", "re-queue", Cause::HeldAfterStart, "limit"},
    {"PEND", "invalid or never satisfied", Cause::DependencyFailed},
    {"PEND", "no longer satisfies", Cause::Unsatisfiable},
    {"PEND", "dependency condition not satisfied", Cause::Dependency},
    {"PEND", "specified start time", Cause::SetTime},
    {"PEND", "inactivated by the administrator", Cause::QueueClosed},
    {"PEND", "has reached", Cause::Quota, "limit"},
    {"PEND", "limit defined on", Cause::Quota},
    {"PEND", "has not enough job slots", Cause::Quota},
    {"PEND", "per-user job slot", Cause::Quota},
    {"PEND", "job slot limit reached", Cause::Resources},
    {"PEND", "not enough job slot", Cause::Resources},
    {"PEND", "for reserving resource", Cause::Resources},
    {"PEND", "for resource reservation", Cause::Resources},
    {"PEND", "exclusive", Cause::Resources},
    {"PEND", "threshold", Cause::Resources},
};

struct HostMeaning {
    HostState state = HostState::unknown;
    std::string_view reason{};
    std::optional<Occupancy> occupancy{};
};

constexpr std::pair<std::string_view, HostMeaning> kHostStates[] = {
    {"ok", {HostState::up}},
    {"closed_Full", {HostState::up, "all its job slots are in use", Occupancy::full}},
    {"closed_Excl", {HostState::up, "an exclusive job has it", Occupancy::full}},
    {"closed_Busy", {HostState::up, "a load index is past its threshold", Occupancy::full}},
    {"closed_Adm", {HostState::offline, "an administrator has closed it"}},
    {"closed_Lock", {HostState::offline, "an administrator has locked it"}},
    {"closed_Wind", {HostState::offline, "its dispatch window is closed"}},
    {"closed_LIM", {HostState::offline, "its load daemon (LIM) cannot be reached"}},
    {"unavail", {HostState::down, "neither its load daemon (LIM) nor its batch daemon can be reached"}},
    {"unreach", {HostState::down, "its batch daemon (sbatchd) cannot be reached"}},
};

}  // namespace

void applyJobState(std::string_view state, std::string_view exitReason, SchedulerJob& job) {
    StateMeaning meaning = lookUp(kJobStates, state).value_or(StateMeaning{});
    const std::string_view code = trim(split(exitReason, ":").front());
    // These only echo the exit status, of which the wrapper's record says more.
    const bool saysNothing = code.empty() || code == "TERM_UNKNOWN" || code == "TERM_EXTERNAL_SIGNAL";
    if (meaning.verdict == Outcome::Failed && !saysNothing) {
        meaning.verdict = lookUp(kExitReasons, code).value_or(Outcome::Failed);
        meaning.reason = exitReason;
        // It passes through EXIT on its way back to the queue.
        if (code.starts_with("TERM_REQUEUE") || code == "TERM_RERUN" || code == "TERM_RC_RECLAIM")
            meaning = {JobStatus::Pending, Phase::Queued, exitReason};
    }
    job.info.nativeState = state;
    meaning.applyTo(job);
}

Cause causeOf(std::string_view state, std::string_view pendingReason) {
    const std::string said = lowerCase(pendingReason);
    const auto* row = std::ranges::find_if(kCauses, [&](const Wording& each) {
        return each.state == state && contains(said, each.phrase) && contains(said, each.alsoPhrase);
    });
    return row == std::end(kCauses) ? Cause::Unstated : row->cause;
}

void applyHostState(std::string_view state, HostInfo& host) {
    const HostMeaning otherwise =
        state.starts_with("closed") ? HostMeaning{HostState::offline, "LSF has closed it"} : HostMeaning{};
    const HostMeaning meaning = lookUp(kHostStates, state).value_or(otherwise);
    host.nativeState = state;
    host.state = meaning.state;
    host.reason = meaning.reason;
    host.occupancy = meaning.occupancy;
}

}  // namespace gridgate::lsf
