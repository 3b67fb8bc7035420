#include "backends/htcondor/states.h"

#include <array>

namespace gridgate::htcondor {
namespace {

struct JobState {
    int64_t code;
    std::string_view name;
    JobStatus status;
    Phase phase;
};

constexpr JobState kJobStates[] = {
    {1, "Idle", JobStatus::Pending, Phase::Queued},
    {2, "Running", JobStatus::Running, Phase::Running},
    {3, "Removed", JobStatus::Done, Phase::Ended},
    {4, "Completed", JobStatus::Done, Phase::Ended},
    {5, "Held", JobStatus::Pending, Phase::Held},
    {6, "Transferring Output", JobStatus::Running, Phase::Running},
    {7, "Suspended", JobStatus::Suspended, Phase::Suspended},
};

struct LimitHold {
    int64_t code;
    std::optional<int64_t> subCode;
    Outcome outcome;
};

// HTCondor holds a job that other schedulers would end.
constexpr LimitHold kLimitHolds[] = {
    {46, std::nullopt, Outcome::TimedOut},  // allowed_job_duration
    {47, std::nullopt, Outcome::TimedOut},  // allowed_execute_duration
    {3, kCpuTimeHold, Outcome::TimedOut},   // periodic_hold
    {3, kMemoryHold, Outcome::OutOfMemory},
};

// A machine holds a job that has gone over a resource with the first code, or by its own policy with the second. The
// third is the schedd's policy. Older versions, and most sites' policies, give no subcode.
constexpr std::array kHoldsForResources{34, 21, 26};
constexpr int64_t kMemoryExceeded = 102;

// Any other hold is HTCondor's answer to a fault.
constexpr std::pair<int64_t, Cause> kDeliberateHolds[] = {
    {0, Cause::Unstated},      {1, Cause::Unstated},       // condor_hold
    {15, Cause::Unstated},     {16, Cause::Unstated},      // submitted so, or still spooling
    {3, Cause::HeldByPolicy},  {5, Cause::HeldByPolicy},   // the job's own expressions
    {21, Cause::HeldByPolicy}, {34, Cause::HeldByPolicy},  // the machine's, and its memory limit
    {26, Cause::HeldByPolicy}, {27, Cause::HeldByPolicy},  // the site's
};

// Backfill work gives way to any job.
constexpr std::pair<std::string_view, SlotState> kSlotStates[] = {
    {"Unclaimed", {HostState::up}},     {"Backfill", {HostState::up}},         {"Matched", {HostState::up, true}},
    {"Claimed", {HostState::up, true}}, {"Preempting", {HostState::up, true}}, {"Owner", {HostState::offline}},
    {"Drained", {HostState::offline}},
};

void endAs(Outcome outcome, SchedulerJob& job) {
    job.phase = Phase::Ended;
    job.info.jobStatus = JobStatus::Done;
    job.info.outcome = outcome;
}

bool isHeldForMemory(const ClassAd& ad) {
    if (!isAmong(ad.count("HoldReasonCode"), kHoldsForResources)) return false;
    return ad.count("HoldReasonSubCode") == kMemoryExceeded ||
           (ad.count("NumJobStarts") > 0 && contains(lowerCase(ad.text("HoldReason")), "memory"));
}

void applyHold(const ClassAd& ad, SchedulerJob& job) {
    job.info.reason = ad.text("HoldReason");
    job.info.cause = ad.count("NumJobStarts") > 0 ? Cause::HeldAfterStart : Cause::HeldBeforeStart;
    for (const auto& [code, cause] : kDeliberateHolds) {
        if (ad.count("HoldReasonCode").value_or(0) == code) job.info.cause = cause;
    }
    // The owner of a job from outside may yet raise its request and release it.
    if (!job.tag.empty() && isHeldForMemory(ad)) endAs(Outcome::OutOfMemory, job);
    for (const auto& [code, subCode, outcome] : kLimitHolds) {
        if (ad.count("HoldReasonCode") == code && (!subCode || ad.count("HoldReasonSubCode") == subCode)) {
            endAs(outcome, job);
        }
    }
}

void applyRemoval(const ClassAd& ad, SchedulerJob& job) {
    job.info.reason = ad.text("RemoveReason");
    if (ad.text("RemoteHost").empty()) return endAs(Outcome::Cancelled, job);
    // The state changes at once, but the job keeps its slot until its processes have gone.
    job.phase = Phase::Unknown;
    job.info.jobStatus = JobStatus::Running;
    job.info.cause = Cause::Completing;
}

// An evicted job is idle again. Unless it is Rerunnable, its requirements keep it so for ever.
void applyIdleness(const ClassAd& ad, SchedulerJob& job) {
    if (job.tag.empty() || ad.flag("GridgateRerunnable") != false || ad.count("NumJobStarts").value_or(0) == 0) return;
    endAs(Outcome::NodeFailed, job);
    job.info.reason = "it was evicted or lost its machine, and it is not Rerunnable";
}

}  // namespace

void applyJobState(const ClassAd& ad, SchedulerJob& job) {
    const std::optional<int64_t> code = ad.count("JobStatus");
    if (!code) return;
    job.info.nativeState = std::to_string(*code);
    const auto* state = std::ranges::find(kJobStates, *code, &JobState::code);
    if (state == std::end(kJobStates)) return;
    job.info.nativeState = state->name;
    job.info.jobStatus = state->status;
    job.phase = state->phase;
    if (state->name == "Idle") applyIdleness(ad, job);
    if (state->name == "Held") applyHold(ad, job);
    if (state->name == "Removed") applyRemoval(ad, job);
    if (state->name == "Transferring Output") job.info.cause = Cause::Completing;
    if (state->name != "Completed") return;
    if (ad.flag("ExitBySignal").value_or(false)) {
        job.info.signal = ad.count("ExitSignal");
    } else {
        job.info.exitCode = ad.count("ExitCode");
    }
}

SlotState slotState(std::string_view state) {
    return lookUp(kSlotStates, state).value_or(SlotState{});
}

}  // namespace gridgate::htcondor
