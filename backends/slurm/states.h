// What Slurm's states mean.
#pragma once

#include "backends/backend.h"

namespace gridgate::slurm {

// `state` is spelt out, as in "NODE_FAIL". `reason` is Slurm's, or empty.
void applyJobState(std::string_view state, std::string_view reason, SchedulerJob& job);

// A base state and its modifiers, as in "allocated+drain+not_responding".
void applyNodeState(std::string_view state, HostInfo& host);

}  // namespace gridgate::slurm
