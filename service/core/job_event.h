// All that can happen to a job. Applying an event only computes the new state; acting on that is a separate step.
#pragma once

#include <variant>

#include "backends/backend.h"
#include "service/core/job.h"

namespace gridgate {

namespace event {

// Stored before the scheduler is asked, so that a crash leaves a job that is known to be in doubt.
struct SubmitBegun {};

// What became of a submission that was begun. If it is in doubt, the scheduler may have the job.
struct SubmitFailed {
    bool inDoubt = false;
};

// Why a job waits for submission.
struct Deferred {
    std::string reason;
    bool isFault = true;  // a full quota is none
};

// The scheduler has ended the job without running its program, so it is to be submitted again.
struct LaunchFailed {
    std::string reason;
};

// The job has left the scheduler, but a fault of the site keeps its end from being judged.
struct Stalled {
    std::string reason;
    std::optional<JobInfo> lastWord{};
};

// The scheduler took the job, or the job was found there, or a twin won the claim.
struct Submitted {
    std::string nativeId;
};

struct Observed {
    SchedulerJob seen;
};

// A hold, release, suspension or resumption.
struct Moved {
    SubState from;
    SubState to;
};

struct CancelRequested {
    std::string reason;
};

// A job with outputs to send or files to remove is StagingOut before it is Ended.
struct Ended {
    Outcome outcome;
    std::string reason{};
    std::optional<int64_t> exitCode{};
    std::optional<int64_t> signal{};
    std::optional<Time> started{};
    std::optional<Time> ended{};
    std::optional<Seconds> cpuTime{};
    Strings hosts{};
    std::string nativeState{};
    std::optional<Diagnosis> diagnosis{};
};

struct FilesArrived {};

struct StagingNoted {
    SubState during;
    std::string note;
    bool isSiteFault = false;
};

struct InputFetched {
    int64_t index;
};

struct StagedIn {};

// A failure here or in the next is final, and is empty if all went well.
struct OutputTried {
    int64_t index;
    std::string failure;
};

struct StagedOut {
    std::string failure;
};

// For a sweep, whose state is its members'.
struct Recounted {};

// Nothing for a trouble that has passed.
struct Diagnosed {
    std::optional<Diagnosis> diagnosis;
};

// For a job that is yielding already, what it waits for changes, and its grace may shrink.
struct YieldAsked {
    Yield terms;
};

struct YieldAdvanced {
    YieldStage stage;
    std::string failure{};
    bool staysHeld = false;  // a person has held it meanwhile
};

// It changes nothing, and only carries a line to the job's log.
struct Noted {};

}  // namespace event

using JobEvent = std::variant<event::SubmitBegun, event::SubmitFailed, event::Deferred, event::LaunchFailed,
                              event::Stalled, event::Submitted, event::Observed, event::Moved, event::CancelRequested,
                              event::Ended, event::FilesArrived, event::StagingNoted, event::InputFetched,
                              event::StagedIn, event::OutputTried, event::StagedOut, event::Recounted, event::Diagnosed,
                              event::YieldAsked, event::YieldAdvanced, event::Noted>;

// An event that does not fit the job's state changes nothing, and nothing changes a job that has ended.
Job applied(const Job& before, const JobEvent& event, Time now);

// One line on the job's present state, for its log of events.
std::string summaryOf(const Job& job);

}  // namespace gridgate
