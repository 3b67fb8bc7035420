// What PBS's states and exit statuses mean. docs/pbs.md has the same tables.
#pragma once

#include "backends/backend.h"

namespace gridgate::pbs {

// Substates.
constexpr int64_t kHeldForDependency = 22;
constexpr int64_t kResumesByItself = 45;
constexpr int64_t kTerminated = 91;
constexpr int64_t kFailed = 93;

void applyJobState(std::string_view state, SchedulerJob& job);

// What a job's record says of why it is in its state.
struct Standing {
    std::string state{};
    std::optional<int64_t> substate{};
    std::string holds{};  // its Hold_Types
    std::string comment{};
};

Cause causeOf(const Standing& standing);

// Whether it is a job that was moved to another server, and has ended there.
bool hasEndedElsewhere(const Standing& standing);

// What a finished job's record says of its end.
struct Ending {
    std::optional<int64_t> exitStatus{};
    std::optional<int64_t> substate{};
    bool hasRun = false;
    bool usedItsWallTime = false;
    bool usedItsCpuTime = false;
};

void applyEnding(const Ending& ending, JobInfo& job);

void applyNodeState(const Strings& states, HostInfo& host);

// Nothing for a reservation that is only a request so far.
std::optional<ReservationState> reservationState(std::string_view state);

}  // namespace gridgate::pbs
