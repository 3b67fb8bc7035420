// LSF's states of jobs and hosts, and what they mean.
#pragma once

#include "backends/backend.h"

namespace gridgate::lsf {

// `exitReason` is as bjobs prints it: "TERM_OWNER: job killed by owner".
void applyJobState(std::string_view state, std::string_view exitReason, SchedulerJob& job);

// `pendingReason` may be several, each with the number of hosts that it holds for.
Cause causeOf(std::string_view state, std::string_view pendingReason);

void applyHostState(std::string_view state, HostInfo& host);

}  // namespace gridgate::lsf
