// What LoadLeveler's states mean. Each function takes a code or a spelt-out name.
#pragma once

#include "backends/backend.h"

namespace gridgate::loadleveler {

void applyStepState(std::string_view state, SchedulerJob& job);
void applyMachineState(std::string_view state, HostInfo& host);
ReservationState reservationState(std::string_view state);

}  // namespace gridgate::loadleveler
