#include "backends/gridengine/host_parser.h"

#include <fnmatch.h>

#include <cmath>
#include <functional>

#include "backends/command/equipment.h"
#include "backends/gridengine/options.h"
#include "backends/gridengine/platform_names.h"
#include "backends/gridengine/states.h"

namespace gridgate::gridengine {
namespace {

// Where the table of `qconf -sc` starts, after any other output of the same command.
size_t startOfComplexes(std::string_view output) {
    return output.starts_with("#name") ? 0 : std::min(output.find("\n#name"), output.size());
}

Object namedValues(const xml::Element& parent, std::string_view kind) {
    Object values;
    for (const xml::Element& child : parent.children) {
        if (child.name == kind) values[child.attribute("name")] = trim(child.text);
    }
    return values;
}

void applyLoad(const xml::Element& element, HostInfo& info) {
    Object values = namedValues(element, "resourcevalue");
    values.merge(namedValues(element, "hostvalue"));
    const auto amount = [&](const std::string& name) { return amountOf(valueOf(values, name)); };
    const auto size = [&](const std::string& name) {
        return amount(name) ? std::optional(Bytes{std::llround(amount(name).value_or(0))}) : std::nullopt;
    };
    // Not mem_free, which a site may have made a consumable.
    const auto unused = [&](const std::optional<Bytes>& total, const std::optional<Bytes>& used) {
        return total && used ? std::optional(Bytes{std::max<int64_t>(total->count - used->count, 0)}) : std::nullopt;
    };
    applyArch(valueOf(values, "arch_string"), info);
    info.totalMemory = size("mem_total");
    info.totalSwap = size("swap_total");
    info.freeMemory = unused(info.totalMemory, size("mem_used"));
    info.freeSwap = unused(info.totalSwap, size("swap_used"));
    info.queueLength1M = amount("load_short");
    info.queueLength15M = amount("load_long");
    if (const auto percent = amount("cpu")) info.cpuUtilization = std::clamp(*percent / 100, 0.0, 1.0);
    if (const auto processors = amount("num_proc"); processors && *processors <= UINT32_MAX)
        info.cpuCount = std::llround(*processors);
}

// A host is as able as the best of its queue instances.
void applyInstances(const xml::Element& element, HostInfo& info) {
    std::optional<Access> best;
    int64_t slots = 0;
    int64_t used = 0;
    bool hasRoom = false;
    Strings states;
    Strings reasons;
    for (const xml::Element& queue : element.children) {
        if (queue.name != "queue") continue;
        const Object values = namedValues(queue, "queuevalue");
        const std::string name = info.queues.emplace_back(queue.attribute("name"));
        const std::string letters = valueOf(values, "state_string");
        const InstanceState state = instanceState(letters);
        const int64_t own = parseNumber<uint32_t>(valueOf(values, "slots")).value_or(0);
        const int64_t taken = parseNumber<uint32_t>(valueOf(values, "slots_used")).value_or(0);
        slots += own;
        used += taken;
        hasRoom = hasRoom || (state.access == Access::Open && taken < own);
        best = std::min(best.value_or(state.access), state.access);
        if (letters.empty()) continue;
        if (state.access == Access::Closed && letters.find_first_not_of("CDaA") == std::string::npos)
            info.pausedQueues.push_back(name);
        states.push_back(fmt::format("{}={}", name, letters));
        reasons.push_back(fmt::format("{} is {}", name, state.meaning));
    }
    static const std::map<Access, HostState> hostStates = {{Access::Open, HostState::up},
                                                           {Access::Busy, HostState::up},
                                                           {Access::Closed, HostState::offline},
                                                           {Access::Unknown, HostState::unknown},
                                                           {Access::Unreachable, HostState::down}};
    info.state = hostStates.at(best.value_or(info.freeMemory ? Access::Closed : Access::Unreachable));
    info.nativeState = join(states, " ");
    info.reason = best ? join(reasons, "; ") : "it has no queue";
    info.usedCpuCount = used;
    if (best) info.cpuCount = slots;
    if (info.state == HostState::up && !hasRoom) info.occupancy = Occupancy::full;
}

bool passes(const Strings& filter, const std::function<bool(const std::string&)>& matches) {
    bool named = std::ranges::all_of(filter, [](const std::string& term) { return term.starts_with('!'); });
    for (const std::string& term : filter) {
        if (!term.starts_with('!')) named = named || matches(term);
        if (term.starts_with('!') && matches(term.substr(1))) return false;
    }
    return named;
}

bool fits(const std::string& pattern, const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

void addConsumables(Host& host, const Capacities& capacities, const std::string& memoryResource) {
    HostInfo& info = host.info;
    Object totals;
    for (const std::string& owner : {info.hostName, std::string("global")}) {
        const auto found = capacities.find(owner);
        if (found != capacities.end()) totals.insert(found->second.begin(), found->second.end());
    }
    for (const auto& [name, remaining] : host.remaining) {
        const std::optional<double> total = amountOf(valueOf(totals, name));
        if (!total) continue;  // such as "exclusive", which is true or false
        double used = std::max(*total - remaining, 0.0);
        if (name == "slots") info.cpuCount = std::min<int64_t>(info.cpuCount.value_or(0), std::llround(*total));
        if (name == memoryResource) {
            used = std::round(used / kMiB) * kMiB;  // qhost rounds what is left
            info.reservedMemory = Bytes{std::llround(std::min(used, 0x1p62))};
            info.mostMemoryForAJob = Bytes{std::llround(std::min(*total, 0x1p62))};
            info.unreservedMemory =
                Bytes{std::max<int64_t>(info.mostMemoryForAJob->count - info.reservedMemory->count, 0)};
        }
        const bool everyJobNeedsIt = name == "slots" || name == memoryResource;
        if (everyJobNeedsIt && remaining <= 0 && info.state == HostState::up) info.occupancy = Occupancy::full;
        if (name != "slots") info.additionalResources.push_back({name, total, used});
    }
}

// Only the host's own consumable counts, not the whole cluster's. A resource map lists its ids: "2(gpu0 gpu1)".
void addGpus(Host& host, const Capacities& capacities, const GridEngineSettings& settings) {
    const auto own = capacities.find(host.info.hostName);
    if (own == capacities.end()) return;
    for (const auto& [name, remaining] : host.remaining) {
        if (name != settings.gpuResource && (!countsGpus(name) || !host.info.gpus.empty())) continue;
        const std::string capacity = valueOf(own->second, name);
        if (const std::optional<double> total = amountOf(capacity.substr(0, capacity.find('('))))
            host.info.gpus = gpusCountedAs(total, std::max(*total - remaining, 0.0));
    }
    for (GpuUse& gpus : host.info.gpus) gpus.model = valueOf(host.values, settings.gpuModelResource);
}

void addQuotas(HostInfo& info, const std::vector<Quota>& quotas, const HostGroups& groups,
               const std::string& memoryResource) {
    const auto isThisHost = [&](const std::string& term) {
        if (const auto group = groups.find(term); group != groups.end()) return isAmong(info.hostName, group->second);
        return fits(term, info.hostName) || term == shortHostName(info.hostName);
    };
    std::set<std::string> blocked;
    for (const Quota& quota : quotas) {
        Strings covered;
        for (const std::string& queue : info.queues) {
            if (passes(quota.queues, [&](const std::string& term) { return fits(term, queue); })) {
                covered.push_back(queue);
            }
        }
        if (covered.empty() || !passes(quota.hosts, isThisHost)) continue;
        info.additionalResources.push_back(quota.use);
        const bool limitsEveryJob = quota.resource == "slots" || quota.resource == memoryResource;
        if (quota.coversEveryone && limitsEveryJob && quota.use.used >= quota.use.total) {
            blocked.insert(covered.begin(), covered.end());
        }
    }
    if (info.state == HostState::up && blocked.size() == info.queues.size()) info.occupancy = Occupancy::full;
}

// The filters of one rule. A negated one is in an element whose name starts with "x".
Strings filterOf(const xml::Element& rule, const std::string& kind) {
    Strings terms;
    for (const xml::Element& child : rule.children) {
        if (child.name == kind) terms.emplace_back(trim(child.text));
        if (child.name == "x" + kind) terms.push_back(fmt::format("!{}", trim(child.text)));
    }
    return terms;
}

}  // namespace

Parsed<Host> parseHosts(std::string_view output) {
    Parsed<Host> parsed;
    const xml::Element root = documentIn(output);
    if (root.name != "qhost") return parsed;
    for (const xml::Element& element : root.children) {
        const std::string name = element.attribute("name");
        // Every real listing has it, even one of no hosts.
        if (name == "global") parsed.saysEmpty = true;
        if (element.name != "host" || name == "global" || name.empty()) continue;
        Host& host = parsed.records.emplace_back();
        host.info.hostName = name;
        host.values = namedValues(element, "resourcevalue");
        applyLoad(element, host.info);
        applyInstances(element, host.info);
        for (const xml::Element& value : element.children) {
            const std::optional<double> amount = signedAmountOf(value.text);
            if (amount && value.attribute("dominance").ends_with('c'))
                host.remaining[value.attribute("name")] = *amount;
            if (value.name == "resourcevalue" && (amount == 1 || equalIgnoringCase(trim(value.text), "true")))
                host.maybeTrue.push_back(value.attribute("name"));
        }
    }
    return parsed;
}

Capacities parseCapacities(std::string_view output) {
    Capacities capacities;
    for (const Object& host : objectsIn(output.substr(0, startOfComplexes(output)), "hostname")) {
        capacities[valueOf(host, "hostname")] = assignmentsIn(valueOf(host, "complex_values"));
    }
    return capacities;
}

Strings parseBooleans(std::string_view output) {
    enum Column { kName, kShortcut, kType, kRelation, kRequestable, kConsumable };
    Strings names;
    for (const std::string_view line : split(output.substr(startOfComplexes(output)), "\n")) {
        const Strings row = words(line);
        if (row.size() > kConsumable && row[kType] == "BOOL" && row[kRequestable] != "NO" && row[kConsumable] == "NO")
            names.push_back(row[kName]);
    }
    return names;
}

Strings featuresOf(const Host& host, const Strings& booleans) {
    Strings names = host.maybeTrue;
    std::erase_if(names, [&](const std::string& name) { return !isAmong(name, booleans); });
    return featuresAmong(std::move(names), isNodeProperty);
}

Parsed<Quota> parseQuotas(std::string_view output) {
    const xml::Element root = documentIn(output);
    Parsed<Quota> parsed{.saysEmpty = root.name == "qquota_result"};
    for (const xml::Element& rule : root.children) {
        Quota quota{.hosts = filterOf(rule, "hosts"), .queues = filterOf(rule, "queues")};
        std::string scope;
        for (const char* kind : {"users", "projects", "pes", "queues"}) {
            const Strings terms = filterOf(rule, kind);
            // "projects *" and "pes *" leave out the jobs that have none.
            if (terms.empty() || (kind == std::string_view("users") && terms == Strings{"*"})) continue;
            scope += fmt::format(" {} {}", kind, join(terms, ","));
            if (kind != std::string_view("queues")) quota.coversEveryone = false;
        }
        for (const xml::Element& limit : rule.children) {
            quota.resource = limit.attribute("resource");
            quota.use = {fmt::format("quota {} {}{}", rule.attribute("name"), quota.resource, scope),
                         amountOf(limit.attribute("limit")), amountOf(limit.attribute("value"))};
            if (quota.use.total && quota.use.used) parsed.records.push_back(quota);
        }
    }
    return parsed;
}

HostInfo completed(Host host, const Capacities& capacities, const std::vector<Quota>& quotas, const HostGroups& groups,
                   const GridEngineSettings& settings) {
    addConsumables(host, capacities, settings.memoryResource);
    addGpus(host, capacities, settings);
    addQuotas(host.info, quotas, groups, settings.memoryResource);
    return std::move(host.info);
}

}  // namespace gridgate::gridengine
