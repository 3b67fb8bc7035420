// Reads queues and reservations.
#pragma once

#include "backends/backend.h"
#include "backends/command/parsed.h"

namespace gridgate::gridengine {

// From `qstat -g c -ext -xml`.
Parsed<QueueInfo> parseQueues(std::string_view output);

// From `qconf -sq`. Grid Engine has no default queue, so the one that it tries first is marked as that.
void addQueueSettings(std::string_view output, std::vector<QueueInfo>& queues);

// From `qrstat -xml`, with or without -ar. Times must be in UTC.
Parsed<SchedulerReservation> parseReservations(std::string_view output);

// From qrsub.
std::optional<std::string> parseGrant(std::string_view output);

}  // namespace gridgate::gridengine
