// Reads what condor_status prints about slots and schedds.
#pragma once

#include "backends/command/parsed.h"
#include "config/settings.h"
#include "model/info.h"

namespace gridgate::htcondor {

// What to ask for with -attributes.
constexpr const char* kScheddAttributes = "Name,Machine,MaxJobsRunning";
std::string slotAttributes(const Strings& resources);

// The machines' own resources, such as GPUs, each of which has attributes that are named after it.
Strings parseResourceNames(std::string_view slots);

// `condor_status -json`, as one record for each machine.
Parsed<HostInfo> parseMachines(std::string_view slots);

// `condor_status -schedd -json`, as the site's queues. They all describe the schedd on `thisHost`, or the only one.
Parsed<QueueInfo> parseQueues(std::string_view schedds, const std::string& thisHost, const Settings& settings);

}  // namespace gridgate::htcondor
