// Everything that can happen to a job, and the one function that works out the job's next value.
//
// Applying an event has no side effects. JobTable stores the result, and a worker then acts on the new state in a step
// that is safe to repeat. life_cycle.cpp has the table of which event fits which state.
#pragma once

#include <any>

#include "backends/backend.h"
#include "service/records/sweep_tally.h"

namespace gridgate {
namespace event {

// All the files that the job awaits have been uploaded.
struct FilesArrived {
    static constexpr std::string_view kName = "FilesArrived";
};

// The jobs that it depends on have ended as it needs, and its sweep has room for it.
struct Unblocked {
    static constexpr std::string_view kName = "Unblocked";
};

// Says what the job's staging is waiting for. It is dropped if the job has left the state `during`.
struct StagingNoted {
    static constexpr std::string_view kName = "StagingNoted";
    SubState during;
    std::string note;
    bool isSiteFault = false;
};

struct InputFetched {
    static constexpr std::string_view kName = "InputFetched";
    int64_t index;  // of its DataStaging element
};

struct StagedIn {
    static constexpr std::string_view kName = "StagedIn";
};

// A hold on a job that the scheduler does not have yet, and the release of such a job.
struct HeldBack {
    static constexpr std::string_view kName = "HeldBack";
};
struct LetGo {
    static constexpr std::string_view kName = "LetGo";
};

// The intent to submit. It is stored before the scheduler is asked, so a crash leaves a job that is known to be in
// doubt.
struct SubmitBegun {
    static constexpr std::string_view kName = "SubmitBegun";
    bool isMerged = false;
};

struct SubmitFailed {
    static constexpr std::string_view kName = "SubmitFailed";
    bool inDoubt = false;  // the scheduler may have the job all the same
};

// Says why the job has to wait for submission.
struct Deferred {
    static constexpr std::string_view kName = "Deferred";
    std::string reason;
    bool isFault = true;  // false for a full quota
};

// The job goes by this id of the scheduler's from now on: it was just submitted, was found by its tag, or a twin with
// this id has won the claim.
struct Submitted {
    static constexpr std::string_view kName = "Submitted";
    std::string nativeId;
};

// A poll has shown the job alive.
struct Observed {
    static constexpr std::string_view kName = "Observed";
    SchedulerJob seen;
};

// The scheduler has carried out a control action. These four spare the caller a wait for the next poll.
struct HoldDone {
    static constexpr std::string_view kName = "HoldDone";
};
struct ReleaseDone {
    static constexpr std::string_view kName = "ReleaseDone";
};
struct SuspendDone {
    static constexpr std::string_view kName = "SuspendDone";
};
struct ResumeDone {
    static constexpr std::string_view kName = "ResumeDone";
};

// The job is an array's task, which its scheduler cannot hold. The task has been barred from starting instead, and the
// job is held in gridgate.
struct Withdrawn {
    static constexpr std::string_view kName = "Withdrawn";
};

// A person has asked to hold a job that was held already. No repair and no yield will release it from now on.
struct HoldTakenOver {
    static constexpr std::string_view kName = "HoldTakenOver";
};

// The scheduler has ended the job without running its program, so it is to be submitted again.
struct LaunchFailed {
    static constexpr std::string_view kName = "LaunchFailed";
    std::string reason;
};

// The job has left the scheduler, but a fault of the site keeps gridgate from telling how it ended.
struct Stalled {
    static constexpr std::string_view kName = "Stalled";
    std::string reason;
    std::optional<JobInfo> lastWord{};  // what the scheduler said of the end, which it may soon forget
};

// A job of which no copy can be in the scheduler ends at once.
struct CancelRequested {
    static constexpr std::string_view kName = "CancelRequested";
    std::string reason;
};

// A job with outputs to send or files to remove goes to StagingOut, and any other to Ended.
struct Ended {
    static constexpr std::string_view kName = "Ended";
    Outcome outcome;
    std::string reason{};
    std::optional<int64_t> exitCode{};
    std::optional<int64_t> signal{};
    std::optional<Time> started{};
    std::optional<Time> ended{};
    std::optional<Seconds> cpuTime{};
    Strings hosts{};
    std::string nativeState{};
    std::string queue{};
    std::optional<Diagnosis> diagnosis{};
};

// One output has been sent, or has failed for good.
struct OutputTried {
    static constexpr std::string_view kName = "OutputTried";
    int64_t index;  // of its DataStaging element
    std::optional<std::string> failure;
};

struct StagedOut {
    static constexpr std::string_view kName = "StagedOut";
    std::optional<std::string> failure;  // why a file could not be removed
};

struct Diagnosed {
    static constexpr std::string_view kName = "Diagnosed";
    std::optional<Diagnosis> diagnosis;  // nothing once the trouble has passed
};

// For a job that is yielding already, this changes what it waits for, and may shorten its grace.
struct YieldAsked {
    static constexpr std::string_view kName = "YieldAsked";
    Yield terms;
};

struct YieldAdvanced {
    static constexpr std::string_view kName = "YieldAdvanced";
    YieldStage stage;
    std::string failure{};   // for the stage Failed
    bool staysHeld = false;  // a person has held the job meanwhile
};

// The job is to be removed once it has ended. This does not end it: whoever asks must cancel it too.
struct DeleteRequested {
    static constexpr std::string_view kName = "DeleteRequested";
};

// Changes nothing, and only carries a line to the job's log.
struct Noted {
    static constexpr std::string_view kName = "Noted";
};

// A sweep takes its state from its members. The only other event that fits a sweep is DeleteRequested.
struct Recounted {
    static constexpr std::string_view kName = "Recounted";
    const SweepTally* members;
};

}  // namespace event

template <class... Events>
struct EventList {};

// A new event needs a place here, a row in life_cycle.cpp and a case in job_event.cpp. The compiler checks each.
using AllEvents =
    EventList<event::FilesArrived, event::Unblocked, event::StagingNoted, event::InputFetched, event::StagedIn,
              event::HeldBack, event::LetGo, event::SubmitBegun, event::SubmitFailed, event::Deferred, event::Submitted,
              event::Observed, event::HoldDone, event::ReleaseDone, event::SuspendDone, event::ResumeDone,
              event::HoldTakenOver, event::Withdrawn, event::LaunchFailed, event::Stalled, event::CancelRequested,
              event::Ended, event::OutputTried, event::StagedOut, event::Diagnosed, event::YieldAsked,
              event::YieldAdvanced, event::DeleteRequested, event::Noted, event::Recounted>;

template <class Event, class... Events>
constexpr bool isListed(EventList<Events...> /*list*/) {
    return (std::is_same_v<Event, Events> || ...);
}

// Any one of the events. A std::variant of so many types would add seconds to the compiling of each folder that uses
// it.
class JobEvent {
public:
    template <class Event, class = std::enable_if_t<isListed<Event>(AllEvents{})>>
    JobEvent(Event event) : name_(Event::kName), event_(std::move(event)) {}

    std::string_view name() const { return name_; }

    // Null if it is another event.
    template <class Event>
    const Event* as() const {
        return std::any_cast<Event>(&event_);
    }

    template <class Event>
    bool is() const {
        return as<Event>() != nullptr;
    }

private:
    std::string_view name_;
    std::any event_;
};

// The job after the event. Nothing if the event does not fit the job's state, as when two workers have raced.
[[nodiscard]] std::optional<Job> applied(const Job& before, const JobEvent& event, Time now);

}  // namespace gridgate
