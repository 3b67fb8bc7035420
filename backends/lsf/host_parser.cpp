#include "backends/lsf/host_parser.h"

#include <unordered_map>

#include "backends/command/equipment.h"
#include "backends/lsf/host_types.h"
#include "backends/lsf/requirements.h"
#include "backends/lsf/states.h"

namespace gridgate::lsf {
namespace {

constexpr std::pair<std::string_view, std::optional<double> HostInfo::*> kRateIndices[] = {
    {"r15s", &HostInfo::queueLength15S},
    {"r1m", &HostInfo::queueLength1M},
    {"r15m", &HostInfo::queueLength15M},
    {"pg", &HostInfo::pagingActivity},
};

constexpr std::pair<std::string_view, std::optional<Bytes> HostInfo::*> kSizeIndices[] = {
    {"mem", &HostInfo::freeMemory},
    {"swp", &HostInfo::freeSwap},
    {"tmp", &HostInfo::freeFilesystem},
};

class HostsByName {
public:
    explicit HostsByName(std::vector<HostInfo>& hosts) {
        for (HostInfo& host : hosts) hosts_[shortHostName(host.hostName)] = &host;
        for (HostInfo& host : hosts) hosts_[host.hostName] = &host;
    }

    HostInfo* find(const std::string& name) const {
        auto found = hosts_.find(name);
        if (found == hosts_.end()) found = hosts_.find(shortHostName(name));
        return found == hosts_.end() ? nullptr : found->second;
    }

private:
    std::unordered_map<std::string, HostInfo*> hosts_;
};

void addIndex(const std::string& name, std::string value, HostInfo& host) {
    if (const auto rate = lookUp(kRateIndices, name)) {
        host.** rate = amountIn(value);
    } else if (const auto size = lookUp(kSizeIndices, name)) {
        host.** size = sizeIn(value);
    } else if (name == "ut") {
        std::erase(value, '%');
        if (const std::optional<double> percent = amountIn(value)) host.cpuUtilization = std::min(1.0, *percent / 100);
    } else if (name != "HOST_NAME" && name != "status") {
        // A record has no place for text or a negative number, other than the name.
        const std::optional<double> amount = amountIn(value);
        host.additionalResources.push_back({amount ? name : name + "=" + value, amount});
        // Jobs reserve GPUs under other names, so what is reserved of this index does not tell their use.
        if (name == "ngpus") host.gpus = gpusCountedAs(amount, std::nullopt);
    }
}

}  // namespace

Parsed<HostInfo> parseHosts(std::string_view text) {
    Parsed<HostInfo> parsed;
    for (const Fields& row : hostTable(text)) {
        if (!countIn(row["NJOBS"])) {
            parsed.unreadable.push_back(row["HOST_NAME"] + " " + row["STATUS"]);
            continue;
        }
        HostInfo& host = parsed.records.emplace_back();
        host.hostName = row["HOST_NAME"];
        applyHostState(row["STATUS"], host);
        host.cpuCount = countIn(row["MAX"]);
        if (host.cpuCount == 0 && host.nativeState == "closed_Full") host.reason = "it has no job slots";
        // NJOBS also counts the slots that are kept for pending jobs.
        host.usedCpuCount = std::max<int64_t>(0, *countIn(row["NJOBS"]) - countIn(row["RSV"]).value_or(0));
    }
    return parsed;
}

void addSizes(const std::vector<Fields>& lshosts, const LsfSettings& settings, std::vector<HostInfo>& hosts) {
    const HostTypes types(settings);
    const HostsByName byName(hosts);
    for (const Fields& row : lshosts) {
        HostInfo* host = byName.find(row["HOST_NAME"]);
        if (host == nullptr) continue;
        // LSF does not know the type of a host that it has never reached.
        if (const std::string type = row["type"]; !type.empty() && !type.starts_with("UNKNO")) {
            host->cpuArch = types.architectureOf(type);
            host->osName = types.operatingSystemOf(type);
            host->additionalResources.push_back({"type=" + type});
        }
        host->totalMemory = sizeIn(row["maxmem"]);
        host->totalSwap = sizeIn(row["maxswp"]);
        if (!host->cpuCount) host->cpuCount = countIn(row["ncpus"]);
        if (const auto cpus = amountIn(row["ncpus"])) host->additionalResources.push_back({"ncpus", cpus});
        std::string resources = row["RESOURCES"];
        std::erase_if(resources, [](char c) { return c == '(' || c == ')'; });
        for (const std::string& name : words(resources)) host->additionalResources.push_back({name});
        std::erase(resources, '!');  // marks a resource that keeps its host for the jobs that ask for it
        host->features = featuresAmong(words(resources), isResourceName);
    }
}

void addLoads(const std::vector<Fields>& lsload, std::vector<HostInfo>& hosts) {
    const HostsByName byName(hosts);
    for (const Fields& row : lsload) {
        HostInfo* host = byName.find(row["HOST_NAME"]);
        if (host == nullptr) continue;
        for (const auto& [name, value] : row.all()) addIndex(name, value, *host);
    }
}

void addSchedulingLoads(const std::vector<SchedulingLoad>& loads, std::vector<HostInfo>& hosts) {
    const HostsByName byName(hosts);
    for (const SchedulingLoad& load : loads) {
        if (HostInfo* host = byName.find(load.hostName); host != nullptr) addSchedulingLoad(load, *host);
    }
}

// "all ~a", or "a b+1 others", where +1 is a preference. A name that ends in / is a group's.
void addQueues(const std::vector<QueueInfo>& queues, std::vector<HostInfo>& hosts) {
    const HostsByName byName(hosts);
    for (const QueueInfo& queue : queues) {
        const auto listed = std::ranges::find(queue.additionalInfo, "HOSTS", &NamedValue::name);
        if (listed == queue.additionalInfo.end()) continue;
        bool hasAll = false;
        std::map<const HostInfo*, bool> named;
        for (const std::string& word : words(listed->value)) {
            const bool isExcluded = word.starts_with('~');
            const std::string name(split(std::string_view(word).substr(isExcluded ? 1 : 0), "+").front());
            hasAll = hasAll || name == "all" || name == "others";
            named[byName.find(name)] = !isExcluded;
        }
        for (HostInfo& host : hosts) {
            if (named.contains(&host) ? named.at(&host) : hasAll) host.queues.push_back(queue.queueName);
        }
    }
}

}  // namespace gridgate::lsf
