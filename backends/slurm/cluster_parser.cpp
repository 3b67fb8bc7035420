#include "backends/slurm/cluster_parser.h"

#include "backends/command/equipment.h"
#include "backends/slurm/job_file.h"
#include "backends/slurm/reservation_command.h"
#include "backends/slurm/states.h"
#include "model/architecture.h"

namespace gridgate::slurm {
namespace {

enum NodeColumn { kNode, kMemberOf, kStates, kCpus, kLoad, kMemory, kAllocated, kFree, kDisk, kGres, kGresUsed, kNote };

constexpr std::string_view kPartitionDetails[] = {"State",       "TotalNodes",    "TotalCPUs",     "MaxNodes",
                                                  "DefaultTime", "AllowGroups",   "AllowAccounts", "QoS",
                                                  "PreemptMode", "OverSubscribe", "Hidden"};

std::optional<Bytes> megabytes(std::string_view text) {
    const auto count = parseNumber<uint32_t>(text);
    return count ? std::optional(Bytes{*count * kMiB}) : std::nullopt;
}

// One of a node's generic resources.
struct Gres {
    std::string_view name;
    std::string_view type;  // empty if it has none
    int64_t count;
};

// "gpu:a100:2(S:0,1),gpu:v100:1" has two entries. The pieces that a comma in brackets leaves have no name and count.
std::vector<Gres> gresIn(std::string_view text) {
    std::vector<Gres> entries;
    for (const std::string_view entry : split(given(text), ",")) {
        const Cells parts = split(entry.substr(0, entry.rfind('(')), ":");
        const std::optional<Bytes> count = parseSize(parts.back());  // counts take K, M and G too
        if (parts.size() < 2 || !count) continue;
        const bool hasType = parts.size() > 2 && parts[1] != "no_consume";
        entries.push_back({parts.front(), hasType ? given(parts[1]) : "", count->count});
    }
    return entries;
}

std::map<std::string, double> gresCounts(std::string_view text) {
    std::map<std::string, double> counts;
    for (const Gres& gres : gresIn(text)) counts[std::string(gres.name)] += static_cast<double>(gres.count);
    return counts;
}

std::map<std::string_view, int64_t> gpusByType(std::string_view text) {
    std::map<std::string_view, int64_t> counts;
    for (const Gres& gres : gresIn(text)) {
        if (gres.name == "gpu" && gres.count <= UINT32_MAX) counts[gres.type] += gres.count;
    }
    return counts;
}

// GresUsed need not name the types that Gres does. Its sum still tells a type's use if it is 0, or if there is only one
// type.
std::vector<GpuUse> gpusIn(std::string_view gres, std::string_view gresUsed) {
    std::map<std::string_view, int64_t> totals = gpusByType(gres);
    std::erase_if(totals, [](const auto& each) { return each.second == 0; });
    const std::map<std::string_view, int64_t> used = gpusByType(gresUsed);
    std::optional<int64_t> allUsed;
    for (const auto& [type, count] : used) allUsed = allUsed.value_or(0) + count;

    std::vector<GpuUse> gpus;
    for (const auto& [type, total] : totals) {
        GpuUse& use = gpus.emplace_back(GpuUse{.model = wellFormed(type), .total = total});
        if (totals.size() == 1 || allUsed == 0) {
            use.used = allUsed;
        } else if (used.contains(type)) {
            use.used = used.at(type);
        }
    }
    return gpus;
}

HostInfo hostIn(const Cells& cells) {
    HostInfo host;
    host.hostName = cells[kNode];
    applyNodeState(cells[kStates], host);
    const Cells cpus = split(cells[kCpus], "/");  // allocated/idle/other/total
    host.usedCpuCount = parseNumber<uint32_t>(cpus.front());
    host.cpuCount = parseNumber<uint32_t>(cpus.back());
    host.totalMemory = megabytes(cells[kMemory]);
    host.reservedMemory = megabytes(cells[kAllocated]);
    if (cells[kDisk] != "0") host.totalFilesystem = megabytes(cells[kDisk]);
    if (cells[kNote] != "none") host.reason = wellFormed(given(cells[kNote]));
    // Slurm goes on showing what a silent node last told it.
    if (host.state == HostState::up || host.state == HostState::offline) {
        host.freeMemory = megabytes(cells[kFree]);
        const std::optional<double> load = parseNumber<double>(cells[kLoad]);
        if (load >= 0.0 && host.cpuCount > 0)
            host.cpuUtilization = std::min(1.0, *load / static_cast<double>(*host.cpuCount));
    }
    std::map<std::string, double> used = gresCounts(cells[kGresUsed]);
    for (const auto& [name, total] : gresCounts(cells[kGres]))
        host.additionalResources.push_back({std::string(kGresPrefix) + name, total, used[name]});
    host.gpus = gpusIn(cells[kGres], cells[kGresUsed]);
    return host;
}

// "2-12:00:00"
std::optional<Seconds> timeLimit(std::string_view text) {
    const Cells parts = split(text, "-");
    return parseClockTime(parts.back(), parts.size() == 2 ? parts.front() : "0");
}

// Slurm lets root use any partition. It lets SlurmUser do so too, but this listing does not say who that is.
std::vector<AccessList> accessListsIn(std::string_view partition) {
    if (valueIn(partition, "RootOnly") == "YES") return {{.allowedUsers = {"root"}}};
    const std::string_view groups = valueIn(partition, "AllowGroups");
    if (groups.empty() || equalIgnoringCase(groups, "ALL")) return {};
    return {{.allowedUsers = {"root"}, .allowedGroups = commaSeparated(groups)}};
}

// Slurm tells the total, but not always each node's share. It fills nodes in order, and so does this.
std::vector<HostSlots> sharesOf(const Strings& hosts, std::optional<int64_t> cpus, const CpusByHost& sizes) {
    std::vector<HostSlots> shares;
    for (const std::string& host : hosts) {
        HostSlots& share = shares.emplace_back(HostSlots{host});
        if (!cpus) continue;
        const int64_t later = std::ssize(hosts) - std::ssize(shares);
        const auto size = sizes.find(host);
        const int64_t room = size == sizes.end() ? divideRoundingUp(*cpus, later + 1) : size->second;
        share.slots = later == 0 ? *cpus : std::max<int64_t>(0, std::min(room, *cpus - later));
        *cpus -= *share.slots;
    }
    return shares;
}

std::optional<int64_t> cpusIn(std::string_view tres) {
    for (const std::string_view entry : split(tres, ",")) {
        if (entry.starts_with("cpu=")) return parseNumber<uint32_t>(entry.substr(4));
    }
    return std::nullopt;
}

}  // namespace

Table nodeTable(const std::string& secret) {
    return {{"NodeList", "PartitionName", "StateComplete", "CPUsState", "CPUsLoad", "Memory", "AllocMem", "FreeMem",
             "Disk", "Gres", "GresUsed", "Reason"},
            secret};
}

Parsed<HostInfo> parseNodes(std::string_view text, const Table& table) {
    Parsed<HostInfo> parsed;
    std::unordered_map<std::string_view, size_t> places;
    parsed.saysEmpty = table.forEachRow(text, parsed.unreadable, [&](const Cells& cells) {
        if (!madeOf(cells[kNode], "._-")) return false;
        const auto [place, isNew] = places.try_emplace(cells[kNode], parsed.records.size());
        if (isNew) parsed.records.push_back(hostIn(cells));
        parsed.records[place->second].queues.emplace_back(cells[kMemberOf]);
        return true;
    });
    for (HostInfo& host : parsed.records) std::ranges::sort(host.queues);  // sinfo's order varies
    parsed.saysEmpty = parsed.saysEmpty && parsed.unreadable.empty();
    return parsed;
}

void addPlatforms(std::string_view text, std::vector<HostInfo>& hosts) {
    std::unordered_map<std::string_view, std::string_view> lines;
    for (const std::string_view line : split(text, "\n")) {
        // Free text, such as the reason, comes after this member.
        if (line.starts_with("NodeName="))
            lines.try_emplace(valueIn(line, "NodeName"), line.substr(0, line.find(" RealMemory=")));
    }
    for (HostInfo& host : hosts) {
        const std::string_view line = lines[host.hostName];
        if (const std::string_view machine = valueIn(line, "Arch"); !machine.empty())
            host.cpuArch = architectureOfMachine(machine);
        host.osName = lowerCase(valueIn(line, "OS"));
        host.features = featuresAmong(commaSeparated(valueIn(line, "AvailableFeatures")), isNodeProperty);
    }
}

Parsed<QueueInfo> parsePartitions(std::string_view text) {
    Parsed<QueueInfo> parsed;
    parsed.saysEmpty = text.starts_with("No partitions in the system");
    for (const std::string_view line : split(text, "\n")) {
        if (!line.starts_with("PartitionName=")) continue;
        QueueInfo& queue = parsed.records.emplace_back();
        queue.queueName = valueIn(line, "PartitionName");
        queue.queuePriority = parseNumber(valueIn(line, "PriorityTier"));
        queue.queueEnabled = valueIn(line, "State") == "UP";
        queue.isDefault = valueIn(line, "Default") == "YES";
        queue.walltime = timeLimit(valueIn(line, "MaxTime"));
        queue.defaultWalltime = timeLimit(valueIn(line, "DefaultTime"));
        queue.leastHosts = parseNumber<uint32_t>(valueIn(line, "MinNodes"));
        queue.mostCpusOnAHost = parseNumber<uint32_t>(valueIn(line, "MaxCPUsPerNode"));
        queue.accessLists = accessListsIn(line);
        for (const std::string_view name : kPartitionDetails) {
            const std::string_view value = valueIn(line, name);
            if (!value.empty()) queue.additionalInfo.push_back({std::string(name), std::string(value)});
        }
    }
    return parsed;
}

void addHiddenNodes(std::string_view partitions, std::vector<HostInfo>& hosts) {
    std::unordered_map<std::string, size_t> places;
    for (size_t i = 0; i < hosts.size(); ++i) places[hosts[i].hostName] = i;
    for (const std::string_view line : split(partitions, "\n")) {
        if (!line.starts_with("PartitionName=")) continue;
        for (const std::string& name : expandHosts(valueIn(line, "Nodes"))) {
            if (!madeOf(name, "._-")) continue;
            const auto [place, isNew] = places.try_emplace(name, hosts.size());
            HostInfo& host = isNew ? hosts.emplace_back() : hosts[place->second];
            host.isHidden = host.isHidden || isNew;
            host.hostName = name;
            if (host.isHidden) host.queues.emplace_back(valueIn(line, "PartitionName"));
        }
    }
}

Parsed<SchedulerReservation> parseReservations(std::string_view text, const CpusByHost& sizes) {
    constexpr std::string_view kOpening = "ReservationName=";
    Parsed<SchedulerReservation> parsed;
    parsed.saysEmpty = text.starts_with("No reservations in the system");
    for (const std::string_view line : split(text, "\n")) {
        if (!line.starts_with(kOpening)) continue;
        const size_t nameEnd = line.rfind(" StartTime=");  // a name may have spaces
        if (nameEnd == std::string_view::npos) {
            parsed.unreadable.emplace_back(line);
            continue;
        }
        const std::string_view members = line.substr(nameEnd);
        auto& [info, tag] = parsed.records.emplace_back();
        info.reservationName = wellFormed(line.substr(kOpening.size(), nameEnd - kOpening.size()));
        if (info.reservationName.starts_with(kReservationPrefix))
            tag = info.reservationName.substr(kReservationPrefix.size());
        info.startTime = epochTime(valueIn(members, "StartTime"));
        info.endTime = epochTime(valueIn(members, "EndTime"));
        info.resources = sharesOf(expandHosts(valueIn(members, "Nodes")), cpusIn(valueIn(members, "TRES")), sizes);
        info.users = commaSeparated(valueIn(members, "Users"));
        info.groups = commaSeparated(valueIn(members, "Groups"));
        if (valueIn(members, "State") == "ACTIVE") info.state = ReservationState::Active;
    }
    return parsed;
}

}  // namespace gridgate::slurm
