#include "service/cluster/host_list.h"

namespace gridgate {
namespace {

std::optional<Occupancy> occupancyOf(const HostInfo& host) {
    if (host.state != HostState::up || !host.usedCpuCount || !host.cpuCount) return std::nullopt;
    const bool noMemoryLeft = host.totalMemory && host.reservedMemory >= host.totalMemory;
    if (*host.usedCpuCount >= *host.cpuCount || noMemoryLeft) return Occupancy::full;
    return *host.usedCpuCount == 0 ? Occupancy::idle : Occupancy::partial;
}

}  // namespace

std::optional<std::string> whyBelowFloor(const HostInfo& host, const HealthSettings& settings) {
    const std::optional<Bytes> left = host.memoryLeft();
    if (!left || *left >= settings.memoryFloor || host.reservedMemory == Bytes{}) return std::nullopt;
    return fmt::format("jobs have reserved all but {} of its memory, and the floor is {}", readable(*left),
                       readable(*settings.memoryFloor));
}

bool isClosedByUs(const HostInfo& host, const Capabilities& capabilities) {
    return host.state == HostState::offline && (!capabilities.notesOnHosts || contains(host.reason, kClosedByUs));
}

std::vector<HostInfo> hostsOf(const Settings& settings, const Capabilities& capabilities, const Snapshot& snapshot) {
    std::vector<HostInfo> hosts = *snapshot.hosts.value;
    std::erase_if(hosts, [](const HostInfo& host) { return host.isHidden; });
    for (HostInfo& host : hosts) {
        const auto drained = snapshot.drainedHosts->find(host.hostName);
        if (drained != snapshot.drainedHosts->end() && isClosedByUs(host, capabilities)) {
            host.reason = drained->second.note();
            if (drained->second.diagnosis == Diagnosis::MemoryFloor) {
                host.state = HostState::up;
                host.occupancy = Occupancy::full;
            }
        }
        const std::optional<std::string> shortage = whyBelowFloor(host, settings.health);
        if (host.state == HostState::up && shortage) {
            host.occupancy = Occupancy::full;
            host.reason = *shortage;
        }
        if (!host.occupancy) host.occupancy = occupancyOf(host);
    }
    return hosts;
}

HostIndex::HostIndex(std::vector<HostInfo>& hosts) {
    for (HostInfo& host : hosts) byName_[shortHostName(host.hostName)] = &host;
    for (HostInfo& host : hosts) byName_[host.hostName] = &host;
}

HostInfo* HostIndex::find(const std::string& name) const {
    auto found = byName_.find(name);
    if (found == byName_.end()) found = byName_.find(shortHostName(name));
    return found == byName_.end() ? nullptr : found->second;
}

}  // namespace gridgate
