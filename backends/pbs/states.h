// What PBS's states and exit statuses mean. docs/pbs.md has the same tables.
#pragma once

#include "backends/backend.h"

namespace gridgate::pbs {

void applyJobState(std::string_view state, SchedulerJob& job);

// `holds` is the job's Hold_Types.
Cause causeOf(std::string_view state, std::string_view holds, std::string_view comment);

// What a finished job's record says of its end.
struct Ending {
    std::optional<int64_t> exitStatus{};
    std::optional<int64_t> substate{};
    bool hasRun = false;
    bool usedItsWallTime = false;
};

void applyEnding(const Ending& ending, JobInfo& job);

void applyNodeState(const Strings& states, HostInfo& host);

// Nothing for a reservation that is only a request so far.
std::optional<ReservationState> reservationState(std::string_view state);

}  // namespace gridgate::pbs
