#include "service/records/life_cycle.h"

#include "service/records/job_event.h"

namespace gridgate {
namespace life_cycle {

using enum JobState;

constexpr JobStates kAwaitingInputs = {AwaitingFiles, StagingIn};
constexpr JobStates kReady = {Withheld, Accepted, Submitting};
constexpr JobStates kUnsubmitted = {kAwaitingInputs, Blocked, kReady};
constexpr JobStates kInScheduler = {Queued, Held, Running, Suspended};
constexpr JobStates kOver = {StagingOut, Ended};
constexpr JobStates kUnfinished = {kUnsubmitted, kInScheduler, Cancelling, StagingOut};

// clang-format off
constexpr Transition kTransitions[] = {
    // The event                    fits these states                         and may lead to these.
    {event::FilesArrived::kName,    AwaitingFiles,                            {Blocked, StagingIn, Withheld, Accepted}},
    {event::Unblocked::kName,       Blocked,                                  {StagingIn, Accepted}},
    {event::Unblocked::kName,       Withheld,                                 StagingIn},
    {event::StagingNoted::kName,    {kAwaitingInputs, StagingOut}},
    {event::InputFetched::kName,    StagingIn},
    {event::StagedIn::kName,        StagingIn,                                {Withheld, Accepted}},
    {event::HeldBack::kName,        kAwaitingInputs},
    {event::HeldBack::kName,        {Blocked, Accepted},                      Withheld},
    {event::LetGo::kName,           kAwaitingInputs},
    {event::LetGo::kName,           Withheld,                                 {Blocked, Accepted}},

    {event::SubmitBegun::kName,     {Accepted, Submitting},                   Submitting},
    {event::SubmitFailed::kName,    Submitting,                               Accepted},
    {event::SubmitFailed::kName,    Cancelling,                               kOver},
    {event::Deferred::kName,        {Accepted, Submitting}},
    {event::Submitted::kName,       {kReady, kInScheduler},                   Queued},
    {event::Submitted::kName,       Cancelling},

    {event::Observed::kName,        kInScheduler,                             kInScheduler},
    {event::Observed::kName,        Cancelling},
    {event::HoldDone::kName,        Queued,                                   Held},
    {event::Withdrawn::kName,       Queued,                                   Withheld},
    {event::ReleaseDone::kName,     Held,                                     Queued},
    {event::SuspendDone::kName,     Running,                                  Suspended},
    {event::ResumeDone::kName,      Suspended,                                Running},
    {event::HoldTakenOver::kName,   {Withheld, Held}},
    {event::LaunchFailed::kName,    kInScheduler,                             Accepted},
    {event::Stalled::kName,         {kInScheduler, Cancelling}},
    {event::YieldAsked::kName,      {kReady, kInScheduler}},
    {event::YieldAdvanced::kName,   {kReady, kInScheduler}},

    {event::CancelRequested::kName, kUnsubmitted,                             {Cancelling, kOver}},
    {event::CancelRequested::kName, kInScheduler,                             Cancelling},
    {event::CancelRequested::kName, StagingOut},
    {event::Ended::kName,           {kUnsubmitted, kInScheduler, Cancelling}, kOver},
    {event::OutputTried::kName,     StagingOut},
    {event::StagedOut::kName,       StagingOut,                               Ended},

    {event::Diagnosed::kName,       kUnfinished},
    {event::DeleteRequested::kName, {kUnfinished, Ended}},
    {event::Noted::kName,           {kUnfinished, Ended}},
};
// clang-format on

// A sweep has no life cycle of its own, so Recounted has no row.
template <class... Events>
constexpr bool haveRows(EventList<Events...> /*all*/) {
    const auto hasRow = [](std::string_view name) {
        return name == event::Recounted::kName ||
               std::ranges::find(kTransitions, name, &Transition::event) != std::end(kTransitions);
    };
    return (hasRow(Events::kName) && ...);
}
static_assert(haveRows(AllEvents{}), "a new event needs a row in the table");

}  // namespace life_cycle

JobState stateOf(const Job& job) {
    switch (job.subState) {
    case SubState::AwaitingFiles: return JobState::AwaitingFiles;
    case SubState::StagingIn: return JobState::StagingIn;
    case SubState::Accepted: return job.isBlocked ? JobState::Blocked : JobState::Accepted;
    case SubState::Submitting: return JobState::Submitting;
    case SubState::Queued: return JobState::Queued;
    case SubState::Held: return job.nativeId.empty() ? JobState::Withheld : JobState::Held;
    case SubState::Running: return JobState::Running;
    case SubState::Suspended: return JobState::Suspended;
    case SubState::Cancelling: return JobState::Cancelling;
    case SubState::StagingOut: return JobState::StagingOut;
    case SubState::Ended: break;
    }
    return JobState::Ended;
}

std::span<const Transition> lifeCycle() {
    return life_cycle::kTransitions;
}

const Transition* transitionFor(std::string_view event, JobState state) {
    for (const Transition& row : lifeCycle()) {
        if (row.from.contains(state) && row.event == event) return &row;
    }
    return nullptr;
}

}  // namespace gridgate
