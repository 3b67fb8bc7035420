// Reads what bhosts, lshosts and lsload print, and joins it.
#pragma once

#include "backends/command/parsed.h"
#include "backends/lsf/scheduling_load.h"
#include "config/settings.h"

namespace gridgate::lsf {

// `bhosts -w`
Parsed<HostInfo> parseHosts(std::string_view text);

// These pass over hosts that are not batch servers, and leave as it is what they do not know.
void addSizes(const std::vector<Fields>& lshosts, const LsfSettings& settings, std::vector<HostInfo>& hosts);
void addLoads(const std::vector<Fields>& lsload, std::vector<HostInfo>& hosts);
void addSchedulingLoads(const std::vector<SchedulingLoad>& loads, std::vector<HostInfo>& hosts);
void addQueues(const std::vector<QueueInfo>& queues, std::vector<HostInfo>& hosts);

}  // namespace gridgate::lsf
