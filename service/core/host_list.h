// The scheduler's hosts as gridgate sees them: with their occupancy, and with what it has done to them itself.
#pragma once

#include "service/core/context.h"

namespace gridgate {

std::vector<HostInfo> hostsOf(const Context& context, const Snapshot& snapshot);

// Empty unless jobs have reserved so much of its memory that less than the floor is left.
std::string whyBelowFloor(const HostInfo& host, const HealthSettings& settings);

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
