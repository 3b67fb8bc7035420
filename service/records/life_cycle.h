// The states of a job, and the table of events that lead from one to another.
//
// applied() rejects any event that the table does not list for the job's state, and asserts that the job ends up where
// the table says. A test holds the diagram in docs/architecture.md to the same table.
#pragma once

#include <span>

#include "service/records/job.h"

namespace gridgate {

// The public SubState, except that Held is told apart by who holds the job. Withheld is a job that gridgate keeps from
// the scheduler, and Held one that the scheduler has.
GRIDGATE_NAMED_ENUM(JobState, AwaitingFiles, Blocked, StagingIn, Withheld, Accepted, Submitting, Queued, Held, Running,
                    Suspended, Cancelling, StagingOut, Ended)

JobState stateOf(const Job& job);

// A set of states.
class JobStates {
public:
    constexpr JobStates() = default;
    constexpr JobStates(JobState state) : bits_(1U << static_cast<unsigned>(state)) {}
    constexpr JobStates(std::initializer_list<JobStates> parts) {
        for (const JobStates part : parts) bits_ |= part.bits_;
    }

    constexpr bool contains(JobState state) const { return (bits_ & JobStates(state).bits_) != 0; }

private:
    unsigned bits_ = 0;
};

// In any of the states `from`, the event leaves a job where it is, or moves it to one of the states `to`.
struct Transition {
    std::string_view event;
    JobStates from;
    JobStates to{};
};

std::span<const Transition> lifeCycle();

// The row for the event of that name in that state. Null if the event does not fit.
const Transition* transitionFor(std::string_view event, JobState state);

}  // namespace gridgate
