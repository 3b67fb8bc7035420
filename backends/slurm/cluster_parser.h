// Reads what sinfo and scontrol print about nodes, partitions and reservations.
#pragma once

#include <unordered_map>

#include "backends/backend.h"
#include "backends/command/parsed.h"
#include "backends/slurm/listing.h"

namespace gridgate::slurm {

// `sinfo --Node`, which has a row for each node and partition.
Table nodeTable(const std::string& secret);
Parsed<HostInfo> parseNodes(std::string_view text, const Table& table);

// The rest read `scontrol --oneliner show`. This adds each node's architecture, operating system and features.
void addPlatforms(std::string_view text, std::vector<HostInfo>& hosts);

Parsed<QueueInfo> parsePartitions(std::string_view text);

// Adds the nodes that only the partitions name. Before version 23.02, sinfo leaves out cloud nodes that are powered
// down.
void addHiddenNodes(std::string_view partitions, std::vector<HostInfo>& hosts);

using CpusByHost = std::unordered_map<std::string, int64_t>;
Parsed<SchedulerReservation> parseReservations(std::string_view text, const CpusByHost& sizes);

}  // namespace gridgate::slurm
