#include "backends/pbs/chunks.h"

#include "backends/command/directives.h"
#include "backends/gpus.h"
#include "model/architecture.h"
#include "model/error.h"

namespace gridgate::pbs {
namespace {

// A chunk cannot ask for either of two, so of a family such as x86 the first that the site has is taken.
std::string architectureTerms(const std::string& architecture, const PbsSettings& settings) {
    Strings known;
    for (const auto& [name, terms] : settings.architectures) {
        if (isArchitecture(lowerCase(name), architecture))
            return terms.empty() ? "" : ":" + checkedName(terms, "pbs.architectures", "._-=:");
        known.push_back(name);
    }
    refuse("CPUArchitecture", "{} is not in pbs.architectures, and PBS does not know its hosts' processors; {}",
           excerpt(architecture), known.empty() ? "remove it" : "the site has: " + join(known, ", "));
}

int64_t howManyFit(const Chunks& chunks, const Room& room) {
    int64_t most = chunks.count;
    if (room.cpus) most = std::min(most, *room.cpus / chunks.cpus);
    if (room.memory && chunks.megabytes > 0) most = std::min(most, room.memory->count / kMiB / chunks.megabytes);
    if (room.gpus && chunks.gpus > 0) most = std::min(most, *room.gpus / chunks.gpus);
    return most;
}

}  // namespace

std::string selectText(const Selection& selection) {
    Strings parts;
    for (const auto& [count, cpus, megabytes, terms, gpus] : selection) {
        const std::string memory = megabytes > 0 ? fmt::format(":mem={}mb", megabytes) : "";
        parts.push_back(fmt::format("{}:ncpus={}{}{}", count, cpus, memory, terms));
    }
    return join(parts, "+");
}

std::string platformTerms(const std::string& architecture, const std::string& operatingSystem,
                          const PbsSettings& settings) {
    if (!operatingSystem.empty() && operatingSystem != "linux")
        refuse("OperatingSystem", "is {}, but the pbs backend runs jobs only on LINUX", excerpt(operatingSystem));
    return (operatingSystem.empty() ? "" : ":arch=linux") +
           (architecture.empty() ? "" : architectureTerms(architecture, settings));
}

std::vector<Room> roomsFor(const HostChoice& choice) {
    std::vector<Room> rooms;
    if (!choice.known) {
        for (const std::string& name : choice.candidates) rooms.push_back({checkedName(name, "CandidateHosts", "._-")});
        return rooms;
    }
    const Strings unsuitable =
        unsuitableHosts(*choice.known, choice.candidates, choice.architecture, choice.operatingSystem);
    std::vector<HostInfo> hosts;
    for (const HostInfo& host : *choice.known) {
        const bool isTooSmall = host.totalMemory.value_or(Bytes{}) < choice.leastMemory;
        if (isTooSmall || !madeOf(host.hostName, "._-") || std::ranges::binary_search(unsuitable, host.hostName))
            continue;
        HostInfo& kept = hosts.emplace_back(host);
        const auto taken = choice.takenCpus.find(host.hostName);
        kept.cpuCount =
            std::max<int64_t>(0, host.cpuCount.value_or(0) - (taken == choice.takenCpus.end() ? 0 : taken->second));
    }
    std::ranges::stable_sort(hosts, {}, [](const HostInfo& host) {
        return std::tuple(host.state != HostState::up, host.occupancy == Occupancy::full,
                          host.usedCpuCount.value_or(0) - *host.cpuCount);
    });
    for (const HostInfo& host : hosts)
        rooms.push_back({host.hostName, host.cpuCount, host.totalMemory, gpusOfModel(host, choice.gpuModel)});
    return rooms;
}

std::optional<Selection> pinned(const Selection& selection, std::vector<Room> rooms, bool scatter) {
    Selection placed;
    for (Chunks rest : selection) {
        for (Room& room : rooms) {
            const int64_t count = std::min(howManyFit(rest, room), scatter ? 1 : rest.count);
            if (count == 0) continue;
            placed.push_back({count, rest.cpus, rest.megabytes, rest.terms + ":host=" + room.host, rest.gpus});
            rest.count -= count;
            if (room.cpus) *room.cpus -= count * rest.cpus;
            if (room.memory) room.memory->count -= count * rest.megabytes * kMiB;
            if (room.gpus) *room.gpus -= count * rest.gpus;
            if (scatter) room.cpus = 0;
        }
        if (rest.count > 0) return std::nullopt;
    }
    return placed;
}

}  // namespace gridgate::pbs
