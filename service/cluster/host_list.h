// The scheduler's hosts as gridgate sees them: with their occupancy, and with what it has done to them itself.
#pragma once

#include "service/cluster/snapshot.h"

namespace gridgate {

// The hosts' jobs and reserved CPUs are left for InfoQueries to fill in.
std::vector<HostInfo> hostsOf(const Settings& settings, const Capabilities& capabilities, const Snapshot& snapshot);

// Says so if jobs have reserved so much of the host's memory that less than health.memory_floor is left.
std::optional<std::string> whyBelowFloor(const HostInfo& host, const HealthSettings& settings);

// Whether a host that gridgate closed is, as listed, still closed by that act and no other.
bool isClosedByUs(const HostInfo& host, const Capabilities& capabilities);

// Finds a host by its name, with or without a domain. The list must outlive it.
class HostIndex {
public:
    explicit HostIndex(std::vector<HostInfo>& hosts);

    HostInfo* find(const std::string& name) const;

private:
    std::unordered_map<std::string, HostInfo*> byName_;
};

}  // namespace gridgate
