#include "backends/loadleveler/states.h"

namespace gridgate::loadleveler {
namespace {

struct StepState {
    std::string_view code;
    std::string_view name;
    JobStatus status;  // what monitors are told
    Phase phase;       // what is really happening
    std::string_view reason{};
    std::optional<Outcome> verdict{};
};

// C says nothing of the exit code, and RM and TX nothing of who ended the step, so they are no verdict.
constexpr StepState kStepStates[] = {
    {"I", "Idle", JobStatus::Pending, Phase::Queued},
    {"D", "Deferred", JobStatus::Pending, Phase::Queued, "it is deferred until a later time"},
    {"NQ", "Not Queued", JobStatus::Pending, Phase::Queued, "it is not being considered, as at a limit on queued jobs"},
    {"NR", "Not Run", JobStatus::Pending, Phase::Ended, "a dependency was not met", Outcome::NotRun},
    {"P", "Pending", JobStatus::Pending, Phase::Queued},
    {"ST", "Starting", JobStatus::Pending, Phase::Queued},
    {"X", "Rejected", JobStatus::Pending, Phase::Queued, "a machine rejected it"},
    {"XP", "Reject Pending", JobStatus::Pending, Phase::Queued, "a machine is rejecting it"},
    {"RP", "Remove Pending", JobStatus::Pending, Phase::Unknown, "it is being removed"},
    {"H", "User Hold", JobStatus::Pending, Phase::Held},
    {"S", "System Hold", JobStatus::Pending, Phase::Held,
     "it is in a system hold, which an administrator must release"},
    {"HS", "User and System Hold", JobStatus::Pending, Phase::Held, "it is also in a system hold"},
    {"R", "Running", JobStatus::Running, Phase::Running},
    {"CK", "Checkpointing", JobStatus::Running, Phase::Running},
    {"CP", "Complete Pending", JobStatus::Running, Phase::Running},
    {"EP", "Preempt Pending", JobStatus::Running, Phase::Suspended},
    {"MP", "Resume Pending", JobStatus::Running, Phase::Running},
    {"E", "Preempted", JobStatus::Suspended, Phase::Suspended},
    {"V", "Vacated", JobStatus::Suspended, Phase::Queued, "it was vacated from its machine"},
    {"VP", "Vacate Pending", JobStatus::Suspended, Phase::Unknown, "it is being vacated from its machine"},
    {"C", "Completed", JobStatus::Done, Phase::Ended},
    {"CA", "Canceled", JobStatus::Done, Phase::Ended, "", Outcome::Cancelled},
    {"RM", "Removed", JobStatus::Done, Phase::Ended},
    {"TX", "Terminated", JobStatus::Done, Phase::Ended},
    {"SX", "Submission Error", JobStatus::Done, Phase::Ended, "LoadLeveler found an error in it", Outcome::Refused},
};

// No hold is here: one that follows too many rejections looks the same as a person's.
constexpr std::pair<std::string_view, Cause> kStepCauses[] = {
    {"CP", Cause::Completing}, {"RP", Cause::Completing}, {"VP", Cause::Completing},
    {"D", Cause::SetTime},     {"NQ", Cause::Quota},
};

constexpr std::pair<std::string_view, HostState> kMachineStates[] = {
    {"Idle", HostState::up},          {"Run", HostState::up},          {"Running", HostState::up},
    {"Busy", HostState::up},          {"Down", HostState::down},       {"Drain", HostState::offline},
    {"Drned", HostState::offline},    {"Drained", HostState::offline}, {"Drning", HostState::offline},
    {"Draining", HostState::offline}, {"Flush", HostState::offline},   {"None", HostState::offline},
    {"Suspnd", HostState::offline},   {"Suspend", HostState::offline},
};

constexpr std::pair<std::string_view, ReservationState> kReservationStates[] = {
    {"ACTIVE", ReservationState::Active},        {"A", ReservationState::Active},
    {"ACTIVE_SHARED", ReservationState::Active}, {"AS", ReservationState::Active},
    {"CANCEL", ReservationState::Cancelled},     {"CA", ReservationState::Cancelled},
    {"COMPLETE", ReservationState::Ended},       {"C", ReservationState::Ended},
};

}  // namespace

void applyStepState(std::string_view state, SchedulerJob& job) {
    job.info.nativeState = state;
    for (const StepState& known : kStepStates) {
        if (state != known.code && !equalIgnoringCase(state, known.name)) continue;
        job.phase = known.phase;
        job.info.jobStatus = known.status;
        job.info.reason = known.reason;
        job.info.outcome = known.verdict;
        job.info.cause = lookUp(kStepCauses, known.code).value_or(Cause::Unstated);
    }
    // A later step is also not queued while it waits for an earlier one.
    if (job.info.cause == Cause::Quota && !job.info.jobId.ends_with(".0")) job.info.cause = Cause::Unstated;
}

void applyMachineState(std::string_view state, HostInfo& host) {
    host.nativeState = state;
    host.state = lookUp(kMachineStates, state).value_or(HostState::unknown);
    if (equalIgnoringCase(state, "Busy")) host.occupancy = Occupancy::full;
}

ReservationState reservationState(std::string_view state) {
    return lookUp(kReservationStates, state).value_or(ReservationState::Waiting);
}

}  // namespace gridgate::loadleveler
