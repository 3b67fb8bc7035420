#include "backends/slurm/states.h"

#include <fnmatch.h>

#include "backends/state_meaning.h"

namespace gridgate::slurm {
namespace {

constexpr std::pair<std::string_view, StateMeaning> kJobStates[] = {
    {"PENDING", {JobStatus::Pending, Phase::Queued}},
    {"CONFIGURING", {JobStatus::Pending, Phase::Queued, "its nodes are being made ready"}},
    {"POWER_UP_NODE", {JobStatus::Pending, Phase::Queued, "its nodes are being powered up"}},
    {"REQUEUED", {JobStatus::Pending, Phase::Queued, "it is being requeued"}},
    {"REQUEUE_FED", {JobStatus::Pending, Phase::Queued, "it is being requeued by the federation"}},
    {"EXPEDITING", {JobStatus::Pending, Phase::Queued, "it is being requeued ahead of others"}},
    {"REQUEUE_HOLD", {JobStatus::Pending, Phase::Held, "it was requeued and held"}},
    {"SPECIAL_EXIT", {JobStatus::Pending, Phase::Held, "it was requeued and held for its exit code"}},
    {"RESV_DEL_HOLD", {JobStatus::Pending, Phase::Held, "its reservation has ended or was deleted"}},
    {"RUNNING", {JobStatus::Running, Phase::Running}},
    {"COMPLETING", {JobStatus::Running, Phase::Running}},
    {"RESIZING", {JobStatus::Running, Phase::Running}},
    {"SIGNALING", {JobStatus::Running, Phase::Running}},
    {"STAGE_OUT", {JobStatus::Running, Phase::Running}},
    {"SUSPENDED", {JobStatus::Suspended, Phase::Suspended}},
    {"STOPPED", {JobStatus::Suspended, Phase::Suspended, "it was stopped by SIGSTOP, and keeps its CPUs"}},
    {"REVOKED", {JobStatus::Unknown, Phase::Unknown, "another cluster of the federation has it"}},
    {"LAUNCH_FAILED", {JobStatus::Unknown, Phase::Unknown, "Slurm could not launch it"}},
    {"RECONFIG_FAIL", {JobStatus::Unknown, Phase::Unknown, "its nodes could not be configured"}},
    {"UPDATE_DB", {JobStatus::Unknown, Phase::Unknown}},
    {"COMPLETED", {JobStatus::Done, Phase::Ended, "", Outcome::Succeeded}},
    {"FAILED", {JobStatus::Done, Phase::Ended, "", Outcome::Failed}},
    {"CANCELLED", {JobStatus::Done, Phase::Ended, "", Outcome::Cancelled}},
    {"PREEMPTED", {JobStatus::Done, Phase::Ended, "it was preempted by another job", Outcome::Failed}},
    {"TIMEOUT", {JobStatus::Done, Phase::Ended, "it reached its wall time limit", Outcome::TimedOut}},
    {"DEADLINE", {JobStatus::Done, Phase::Ended, "it could not finish by its deadline", Outcome::TimedOut}},
    {"OUT_OF_MEMORY", {JobStatus::Done, Phase::Ended, "it used more memory than it was given", Outcome::OutOfMemory}},
    {"NODE_FAIL", {JobStatus::Done, Phase::Ended, "one of its nodes failed", Outcome::NodeFailed}},
    {"BOOT_FAIL", {JobStatus::Done, Phase::Ended, "one of its nodes failed to boot", Outcome::NodeFailed}},
};

// States and reasons, as the shell's patterns. The first that matches decides.
constexpr std::pair<const char*, Cause> kCauses[] = {
    {"COMPLETING", Cause::Completing},
    {"STAGE_OUT", Cause::Completing},
    {"RESV_DEL_HOLD", Cause::ReservationGone},
    {"ReservationDeleted", Cause::ReservationGone},
    {"ReservationInvalid", Cause::ReservationGone},
    {"launch failed requeued held", Cause::HeldBeforeStart},
    {"user env retrieval failed requeued held", Cause::HeldBeforeStart},
    {"JobHoldMaxRequeue", Cause::HeldAfterStart},
    {"launch failure limit exceeded requeued held", Cause::HeldAfterStart},
    {"SPECIAL_EXIT", Cause::HeldByPolicy},
    {"Priority", Cause::Priority},
    {"Resources", Cause::Resources},
    {"Licenses", Cause::Resources},
    {"Dependency", Cause::Dependency},
    {"DependencyNeverSatisfied", Cause::DependencyFailed},
    {"BeginTime", Cause::SetTime},
    {"BadConstraints", Cause::Unsatisfiable},

    {"*permitted to use this partition*", Cause::NotPermitted},
    {"*can't use this partition*", Cause::NotPermitted},
    {"*NotAllowed", Cause::NotPermitted},
    {"InvalidAccount", Cause::NotPermitted},
    {"InvalidQOS", Cause::NotPermitted},
    {"PartitionDown", Cause::QueueClosed},
    {"PartitionInactive", Cause::QueueClosed},

    {"ReqNodeNotAvail, Reserved for maintenance", Cause::Maintenance},
    // The last two are also said of nodes that are only busy. The diagnosis blames hosts only if some are offline.
    {"ReqNodeNotAvail, UnavailableNodes*", Cause::HostsUnavailable},
    {"ReqNodeNotAvail, May be reserved for other job", Cause::HostsUnavailable},
    {"Nodes required for job are DOWN, DRAINED*", Cause::HostsUnavailable},

    // Limits on one job, which no wait overcomes.
    {"PartitionTimeLimit", Cause::TooLong},
    {"*MaxWallDurationPerJob*", Cause::TooLong},
    {"PartitionNodeLimit", Cause::TooLarge},
    {"PartitionConfig", Cause::TooLarge},
    {"MaxMemPerLimit", Cause::TooLarge},
    {"*Max*PerJob*", Cause::TooLarge},
    {"*Max*PerNode*", Cause::TooLarge},
    {"QOSMin*", Cause::TooSmall},

    // Limits on several jobs together.
    {"JobArrayTaskLimit", Cause::Quota},
    {"*Max*Job*", Cause::Quota},
    {"*Grp*Job*", Cause::Quota},
    {"*Max*PerUser*", Cause::OwnersShare},
    {"*Max*PerAcc*", Cause::GroupsShare},
    {"*Grp*RunMin*", Cause::GroupsShare},
    {"*Grp*Minutes*", Cause::BudgetSpent},
    {"*GrpWall*", Cause::BudgetSpent},
    {"*Grp*", Cause::GroupsShare},
    {"QOS*", Cause::Quota},
    {"Assoc*", Cause::Quota},
};

Cause causeIn(std::string_view words) {
    const std::string text(words);
    const auto* row =
        std::ranges::find_if(kCauses, [&](const auto& each) { return ::fnmatch(each.first, text.c_str(), 0) == 0; });
    return row == std::end(kCauses) ? Cause::Unstated : row->second;
}

// A held job is PENDING, and only its reason tells.
bool isHold(std::string_view reason) {
    return reason.starts_with("JobHeld") || reason == "JobHoldMaxRequeue" || reason.ends_with("requeued held") ||
           reason.ends_with("in held state");
}

// A node has the state of the first row that it has a word of. Modifiers that are not here change nothing: reserved,
// planned, blocked, cloud, dynamic, external, perfctrs, reboot_requested, and power saving, from which a job wakes the
// node.
constexpr std::pair<std::string_view, HostState> kNodeStates[] = {
    {"unknown", HostState::unknown},
    {"down", HostState::down},
    {"not_responding", HostState::down},
    {"error", HostState::down},
    {"reboot_issued", HostState::down},
    {"drain", HostState::offline},
    {"drained", HostState::offline},
    {"draining", HostState::offline},
    {"fail", HostState::offline},
    {"failing", HostState::offline},
    {"maint", HostState::offline},
    {"maintenance", HostState::offline},
    {"inval", HostState::offline},
    {"invalid_reg", HostState::offline},
    {"future", HostState::offline},
    {"idle", HostState::up},
    {"mixed", HostState::up},
    {"allocated", HostState::up},
    {"completing", HostState::up},
};

}  // namespace

void applyJobState(std::string_view state, std::string_view reason, SchedulerJob& job) {
    job.info.nativeState = state;
    const std::optional<StateMeaning> known = lookUp(kJobStates, state);
    if (!known) return;
    known->applyTo(job);
    job.info.cause = causeIn(state == "PENDING" || (state == "REQUEUE_HOLD" && isHold(reason)) ? reason : state);
    // In other states the reason is stale or misleading: a job killed by a signal has "JobLaunchFailure".
    if (state != "PENDING" || reason == "None") return;
    job.info.reason = reason;
    if (isHold(reason)) job.phase = Phase::Held;
}

void applyNodeState(std::string_view state, HostInfo& host) {
    host.nativeState = state;
    std::vector<std::string_view> parts = split(state, "+");
    if (isAmong("powering_up", parts)) std::erase(parts, "not_responding");  // as it must, until it has booted
    const auto* row = std::ranges::find_if(kNodeStates, [&](const auto& each) { return isAmong(each.first, parts); });
    host.state = row == std::end(kNodeStates) ? HostState::unknown : row->second;
    if (host.state == HostState::up && parts.front() == "allocated") host.occupancy = Occupancy::full;
    if (host.state == HostState::offline && row->first.starts_with("maint"))
        host.pausedQueues = {std::string(kEveryQueue)};
}

}  // namespace gridgate::slurm
