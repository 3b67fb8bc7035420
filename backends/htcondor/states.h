// What HTCondor's states mean.
#pragma once

#include "backends/backend.h"
#include "backends/htcondor/class_ad.h"

namespace gridgate::htcondor {

// The HoldReasonSubCode of the holds that our submit descriptions ask for.
constexpr int64_t kCpuTimeHold = 7101;
constexpr int64_t kMemoryHold = 7102;

struct SlotState {
    HostState host = HostState::unknown;
    bool taken = false;  // its CPUs and memory belong to someone
};

// The job's tag must be set already.
void applyJobState(const ClassAd& ad, SchedulerJob& job);

SlotState slotState(std::string_view state);

}  // namespace gridgate::htcondor
