#include "backends/pbs/host_parser.h"

#include "backends/command/equipment.h"
#include "backends/pbs/job_resources.h"
#include "backends/pbs/states.h"

namespace gridgate::pbs {
namespace {

using Vnodes = std::vector<const Attributes*>;

constexpr std::string_view kAvailable = "resources_available.";

bool isVnodeName(std::string_view text) {
    return madeOf(text, "._-[]#@,^/");
}

std::string hostOf(const Attributes& vnode) {
    const std::string host = vnode.text("resources_available.host");
    return host.empty() ? vnode.name : host;
}

// What is assigned includes the CPUs of a reservation that has begun, while `jobs` has an entry for each CPU in use.
int64_t usedCpusOf(const Attributes& vnode) {
    const int64_t assigned = vnode.count("resources_assigned.ncpus").value_or(0);
    return vnode.has("resv") ? std::min(assigned, std::ssize(itemsIn(vnode.text("jobs")))) : assigned;
}

// `terms` is as in a chunk: "cpu=zen:new=True".
bool hasTerms(const Attributes& vnode, std::string_view terms) {
    return terms.empty() || std::ranges::all_of(split(terms, ":"), [&](std::string_view term) {
               const std::vector<std::string_view> sides = split(term, "=");
               return isAmong(sides.back(), itemsIn(vnode.text(std::string(kAvailable).append(sides.front()))));
           });
}

void addSize(std::optional<Bytes>& sum, std::optional<Bytes> more) {
    constexpr int64_t kLargestSum = int64_t{1} << 60;
    if (more) sum = Bytes{std::min(kLargestSum, sum.value_or(Bytes{}).count + more->count)};
}

void addCountedResources(const Attributes& vnode, std::vector<ResourceUse>& resources) {
    for (const auto& [attribute, value] : vnode.values) {
        if (!attribute.starts_with(kAvailable) || !countIn(value)) continue;
        const std::string name = attribute.substr(kAvailable.size());
        if (isAmong(name, words("ncpus mem host vnode"))) continue;
        auto use = std::ranges::find(resources, name, &ResourceUse::name);
        if (use == resources.end()) use = resources.insert(use, {name, 0, 0});
        *use->total += static_cast<double>(*countIn(value));
        *use->used += static_cast<double>(vnode.count("resources_assigned." + name).value_or(0));
    }
}

// NAME for a boolean resource that is true, and NAME=VALUE for each value of a string resource. The listing does not
// tell a resource's type, so whatever reads as a number or a size is taken for an amount.
Strings featuresOf(const Vnodes& vnodes) {
    Strings features;
    for (const Attributes* vnode : vnodes) {
        for (const auto& [attribute, value] : vnode->values) {
            if (!attribute.starts_with(kAvailable) || parseNumber<double>(value) || vnode->size(attribute)) continue;
            const std::string name = attribute.substr(kAvailable.size());
            for (const std::string& item : itemsIn(value)) {
                if (item != "False") features.push_back(item == "True" ? name : join({name, item}, "="));
            }
        }
    }
    return featuresAmong(std::move(features), isNodeProperty);
}

std::vector<GpuUse> gpusOf(const Vnodes& vnodes, const std::string& modelResource) {
    const auto sum = [&](std::string_view attribute) {
        std::optional<double> total;
        for (const Attributes* vnode : vnodes) {
            if (const auto count = vnode->count(attribute)) total = total.value_or(0) + static_cast<double>(*count);
        }
        return total;
    };
    std::vector<GpuUse> gpus = gpusCountedAs(sum("resources_available.ngpus"), sum("resources_assigned.ngpus"));
    std::set<std::string> models;
    for (const Attributes* vnode : vnodes) {
        for (const auto& [attribute, value] : vnode->values) {
            if (!attribute.starts_with(kAvailable) || attribute.substr(kAvailable.size()) != modelResource) continue;
            for (const std::string& item : itemsIn(value)) models.insert(item);
        }
    }
    // With several names, the listing does not tell how many GPUs have each.
    if (!gpus.empty() && models.size() == 1) gpus.front().model = *models.begin();
    return gpus;
}

// A host is as usable as the best of its vnodes. One without CPUs only stands for the others.
void addState(Vnodes vnodes, HostInfo& host) {
    const auto runsNothing = [](const Attributes* vnode) { return vnode->count("resources_available.ncpus") == 0; };
    if (!std::ranges::all_of(vnodes, runsNothing)) std::erase_if(vnodes, runsNothing);
    std::vector<HostInfo> each(vnodes.size());
    Strings states;
    for (size_t i = 0; i < vnodes.size(); ++i) {
        const Strings own = itemsIn(vnodes[i]->text("state"));
        applyNodeState(own, each[i]);
        if (!vnodes[i]->text("comment").empty()) each[i].reason = vnodes[i]->text("comment");
        for (const std::string& state : own) {
            if (!isAmong(state, states)) states.push_back(state);
        }
    }
    const HostInfo& best = *std::ranges::min_element(each, {}, [](const HostInfo& vnode) {
        return std::pair(vnode.state != HostState::up, vnode.occupancy.has_value());
    });
    host.state = best.state;
    host.occupancy = best.occupancy;
    host.reason = best.reason;
    host.nativeState = join(states, ",");
}

HostInfo hostFrom(const Vnodes& vnodes, const PbsSettings& settings) {
    HostInfo host;
    host.hostName = hostOf(*vnodes.front());
    addState(vnodes, host);
    host.features = featuresOf(vnodes);
    host.gpus = gpusOf(vnodes, settings.gpuModelResource);
    for (const Attributes* vnode : vnodes) {
        if (const auto cpus = vnode->count("resources_available.ncpus")) {
            host.cpuCount = host.cpuCount.value_or(0) + *cpus;
            host.usedCpuCount = host.usedCpuCount.value_or(0) + usedCpusOf(*vnode);
        }
        addSize(host.totalMemory, vnode->size("resources_available.mem"));
        addSize(host.reservedMemory, vnode->size("resources_assigned.mem"));
        addCountedResources(*vnode, host.additionalResources);
        // What PBS calls the architecture is the operating system.
        const std::string system = lowerCase(vnode->text("resources_available.arch"));
        if (!system.empty()) host.osName = system.starts_with("linux") ? "linux" : system;
        for (const auto& [architecture, terms] : settings.architectures) {
            if (hasTerms(*vnode, terms)) host.cpuArch = lowerCase(architecture);
        }
        const std::string queue = vnode->text("queue");
        if (!queue.empty() && !isAmong(queue, host.queues)) host.queues.push_back(queue);
    }
    return host;
}

}  // namespace

Parsed<Attributes> parseVnodeListing(std::string_view output) {
    return parseListing(output, {"", "     ", isVnodeName});
}

bool isTorqueNode(const Attributes& vnode) {
    return vnode.has("np") && !vnode.has("resources_available.host");
}

std::vector<HostInfo> hostsFrom(const std::vector<Attributes>& vnodes, const PbsSettings& settings) {
    std::map<std::string, Vnodes> byHost;
    for (const Attributes& vnode : vnodes) byHost[hostOf(vnode)].push_back(&vnode);
    std::vector<HostInfo> hosts;
    hosts.reserve(byHost.size());
    for (const auto& [name, own] : byHost) hosts.push_back(hostFrom(own, settings));
    return hosts;
}

HostsOfVnodes hostsOfVnodes(const std::vector<Attributes>& vnodes) {
    HostsOfVnodes hosts;
    for (const Attributes& vnode : vnodes) hosts[vnode.name] = hostOf(vnode);
    return hosts;
}

// A vnode's jobs read "7[1].server/0, 8.server/1".
HostsOfArrays hostsOfArrays(const std::vector<Attributes>& vnodes) {
    HostsOfArrays arrays;
    for (const Attributes& vnode : vnodes) {
        for (const std::string& job : itemsIn(vnode.text("jobs"))) {
            if (!contains(job, "[")) continue;
            Strings& hosts = arrays[job.substr(0, job.find('[')) + "[]"];
            if (!isAmong(hostOf(vnode), hosts)) hosts.push_back(hostOf(vnode));
        }
    }
    return arrays;
}

}  // namespace gridgate::pbs
