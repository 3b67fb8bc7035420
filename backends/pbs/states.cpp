#include "backends/pbs/states.h"

#include <fmt/core.h>

#include <csignal>

#include "backends/state_meaning.h"

namespace gridgate::pbs {
namespace {

constexpr std::pair<std::string_view, StateMeaning> kJobStates[] = {
    {"Q", {JobStatus::Pending, Phase::Queued}},
    {"W", {JobStatus::Pending, Phase::Queued, "it waits for its start time"}},
    {"T", {JobStatus::Pending, Phase::Queued, "it is in transit to another queue or server"}},
    {"H", {JobStatus::Pending, Phase::Held}},
    {"R", {JobStatus::Running, Phase::Running}},
    {"B", {JobStatus::Running, Phase::Running}},
    {"E", {JobStatus::Running, Phase::Running}},
    {"S", {JobStatus::Suspended, Phase::Suspended}},
    {"U", {JobStatus::Suspended, Phase::Suspended, "its workstation is in use"}},
    {"M", {JobStatus::Unknown, Phase::Unknown, "it was moved to another server"}},
    {"F", {JobStatus::Done, Phase::Ended}},
    {"X", {JobStatus::Done, Phase::Ended}},
};

// The comments that the server writes when it puts a system hold on a job. Anyone's qhold overwrites them.
constexpr std::pair<std::string_view, Cause> kOwnHolds[] = {
    {"job held, too many failed attempts to run", Cause::HeldBeforeStart},
    {"job held, provisioning failed to start", Cause::HeldBeforeStart},
    {"job held due to possible security breach of job tmpdir, failed to start", Cause::HeldByPolicy},
};

// The first phrase that is in a queued job's comment decides.
constexpr std::pair<std::string_view, Cause> kObstacles[] = {
    {"Can Never Run: Insufficient amount of resource: ncpus", Cause::TooLarge},
    {"Can Never Run: Not enough total nodes", Cause::TooLarge},
    {"Can Never Run", Cause::Unsatisfiable},
    {"PBS Error", Cause::Unstated},  // a hook's own words may follow
    {"Queue not started", Cause::QueueClosed},
    {"Node has reached", Cause::Resources},
    {"limit reached", Cause::Quota},
    {"limit has been reached", Cause::Quota},
    {"has reached", Cause::Quota},
    {"would exceed user ", Cause::OwnersShare},
    {"limit on resource", Cause::GroupsShare},
    {"top job", Cause::Priority},
    {"strict sorted order", Cause::Priority},
    {"Insufficient amount of", Cause::Resources},
    {"Not enough free nodes", Cause::Resources},
    {"No available resources", Cause::Resources},
    {"too few free resources", Cause::Resources},
};

struct OwnStatus {
    int64_t code;
    Outcome verdict;
    std::string_view reason;
};

constexpr OwnStatus kOwnStatuses[] = {
    {-1, Outcome::Failed, "PBS could not start it"},
    {-2, Outcome::Failed, "PBS could not start it"},
    {-3, Outcome::Failed, "PBS could not start it"},
    {-4, Outcome::NodeFailed, "PBS was restarted on its node"},
    {-10, Outcome::Failed, "its account is not valid on its node"},
    {-14, Outcome::NodeFailed, "one of its nodes failed"},
    {-17, Outcome::Failed, "one of the site's hooks rejected it"},
    {-19, Outcome::Failed, "one of the site's hooks deleted it"},
    {-20, Outcome::NodeFailed, "its first node failed"},
    {-24, Outcome::Failed, "it used more CPUs than it was given"},
    {-25, Outcome::Failed, "it used more CPUs than it was given"},
    {-26, Outcome::OutOfMemory, "it used more virtual memory than it was given"},
    {-27, Outcome::OutOfMemory, "it used more memory than it was given"},
    {-28, Outcome::Failed, "it reached its CPU time limit"},
    {-29, Outcome::TimedOut, "it reached its wall time limit"},
    {-30, Outcome::NodeFailed, "one of its nodes could not join it"},
};

constexpr int64_t kFirstSignal = 256;

struct NodeState {
    HostState state;
    bool isFull = false;
    std::string_view reason{};
};

// A node has the state of the first row that is in its list.
constexpr std::pair<std::string_view, NodeState> kNodeStates[] = {
    {"down", {HostState::down}},
    {"Stale", {HostState::down, false, "its host no longer reports it"}},
    {"unresolvable", {HostState::down, false, "its name cannot be resolved"}},
    {"offline", {HostState::offline}},
    {"offline_by_mom", {HostState::offline}},
    {"maintenance", {HostState::offline, false, "its jobs are suspended for maintenance"}},
    {"state-unknown", {HostState::unknown}},
    {"initializing", {HostState::unknown}},
    {"provisioning", {HostState::up, true, "it is being provisioned"}},
    {"wait-provisioning", {HostState::up, true, "it waits to be provisioned"}},
    {"busy", {HostState::up, true, "its load is too high, or its keyboard is in use"}},
    {"job-busy", {HostState::up, true}},
    {"job-exclusive", {HostState::up, true}},
    {"sleep", {HostState::up, false, "it is powered down until a job needs it"}},
    {"resv-exclusive", {HostState::up}},
    {"job-sharing", {HostState::up}},
    {"free", {HostState::up}},
};

constexpr std::pair<std::string_view, ReservationState> kReservationStates[] = {
    {"RESV_CONFIRMED", ReservationState::Waiting},     {"RESV_WAIT", ReservationState::Waiting},
    {"RESV_DEGRADED", ReservationState::Waiting},      {"RESV_IN_CONFLICT", ReservationState::Waiting},
    {"RESV_BEING_ALTERED", ReservationState::Waiting}, {"RESV_TIME_TO_RUN", ReservationState::Active},
    {"RESV_RUNNING", ReservationState::Active},        {"RESV_FINISHED", ReservationState::Ended},
    {"RESV_DELETING_JOBS", ReservationState::Ended},   {"RESV_BEING_DELETED", ReservationState::Cancelled},
    {"RESV_DELETED", ReservationState::Cancelled},
};

}  // namespace

void applyJobState(std::string_view state, SchedulerJob& job) {
    job.info.nativeState = state;
    if (const std::optional<StateMeaning> known = lookUp(kJobStates, state)) known->applyTo(job);
}

bool hasEndedElsewhere(const Standing& standing) {
    return standing.state == "M" && standing.substate >= kTerminated && standing.substate <= kFailed;
}

Cause causeOf(const Standing& standing) {
    const auto& [state, substate, holds, comment] = standing;
    if (state == "M" && !hasEndedElsewhere(standing)) return Cause::Moved;
    // A job that has been deleted keeps its state until its processes have gone.
    if (state == "E" || ((state == "R" || state == "S") && contains(comment, " and terminated by ")))
        return Cause::Completing;
    if (state == "W") return Cause::SetTime;
    if (state == "S" && substate == kResumesByItself) return Cause::Resources;
    if (state == "H" && substate == kHeldForDependency && holds == "s") return Cause::Dependency;
    if (state == "H" && holds == "s") return lookUp(kOwnHolds, comment).value_or(Cause::Unstated);
    if (state != "Q") return Cause::Unstated;
    const auto* row =
        std::ranges::find_if(kObstacles, [&](const auto& each) { return contains(standing.comment, each.first); });
    return row == std::end(kObstacles) ? Cause::Unstated : row->second;
}

void applyEnding(const Ending& ending, JobInfo& job) {
    const auto judge = [&](Outcome verdict, std::string_view reason) {
        job.outcome = verdict;
        job.reason = reason;
    };
    const int64_t status = ending.exitStatus.value_or(0);
    if (status > kFirstSignal) job.signal = status % kFirstSignal;
    if (ending.exitStatus && status >= 0 && status < kFirstSignal) job.exitCode = status;

    const auto* own = std::ranges::find(kOwnStatuses, status, &OwnStatus::code);
    if (own != std::end(kOwnStatuses)) return judge(own->verdict, own->reason);
    if (ending.substate == kTerminated) return judge(Outcome::Cancelled, "");
    if (status < 0) return judge(Outcome::Failed, fmt::format("PBS ended it with the status {}", status));
    // Older versions have no status for the limit, and give only the signal.
    if (job.signal && ending.usedItsWallTime) return judge(Outcome::TimedOut, "it reached its wall time limit");
    // The kernel's limit on one process acts before PBS does, and the job's shell reports that kill.
    if ((job.signal == SIGKILL || status == 128 + SIGKILL) && ending.usedItsCpuTime)
        return judge(Outcome::Failed, "it reached its CPU time limit");
    if (ending.exitStatus) return judge(status == 0 ? Outcome::Succeeded : Outcome::Failed, "");
    if (ending.substate == kFailed && ending.hasRun) judge(Outcome::NodeFailed, "its node went down");
}

void applyNodeState(const Strings& states, HostInfo& host) {
    host.nativeState = join(states, ",");
    const auto* row = std::ranges::find_if(kNodeStates, [&](const auto& each) { return isAmong(each.first, states); });
    if (row == std::end(kNodeStates)) return;
    host.state = row->second.state;
    host.reason = row->second.reason;
    if (row->second.isFull) host.occupancy = Occupancy::full;
}

std::optional<ReservationState> reservationState(std::string_view state) {
    return lookUp(kReservationStates, state);
}

}  // namespace gridgate::pbs
