#include "backends/htcondor/cluster_parser.h"

#include <fmt/core.h>

#include "backends/htcondor/platform_names.h"
#include "backends/htcondor/states.h"
#include "backends/site_rules.h"

namespace gridgate::htcondor {
namespace {

using Slots = std::vector<const ClassAd*>;

Strings resourcesOf(const ClassAd& slot) {
    Strings names = words(slot.text("MachineResources"));
    std::erase_if(names, [](const std::string& name) {
        return !madeOf(name, "_") || isAmong(lowerCase(name), Strings{"cpus", "memory", "disk", "swap"});
    });
    return names;
}

// A partitionable slot's amounts are what is left of it, even while it is claimed.
bool isTaken(const ClassAd& slot) {
    return slot.text("SlotType") != "Partitionable" && slotState(slot.text("State")).taken;
}

double takenOf(const Slots& slots, std::string_view resource) {
    double sum = 0;
    for (const ClassAd* slot : slots) sum += isTaken(*slot) ? slot->number(resource).value_or(0) : 0;
    return sum;
}

// A slot names a model only if all its GPUs are of that model. Older versions give the name under CUDA's prefix.
std::string gpuModelOf(const ClassAd& slot) {
    const std::string model = slot.text("GPUs_DeviceName");
    return model.empty() ? slot.text("CUDADeviceName") : model;
}

std::vector<GpuUse> gpusOf(const Slots& slots, HostState state) {
    const int64_t total = slots.front()->count("TotalGPUs").value_or(0);
    if (total == 0) return {};
    std::map<std::string, Slots> byModel;
    for (const ClassAd* slot : slots) {
        if (slot->count("GPUs") > 0) byModel[gpuModelOf(*slot)].push_back(slot);
    }
    if (byModel.empty()) byModel[""] = {};
    std::vector<GpuUse> gpus;
    for (const auto& [model, own] : byModel) {
        int64_t inSlots = 0;
        for (const ClassAd* slot : own) inSlots += slot->count("GPUs").value_or(0);
        // Slots report one by one, so their sum can be off for a moment. The machine's total cannot.
        gpus.push_back({.model = model, .total = byModel.size() == 1 ? total : inSlots});
        if (state != HostState::down) gpus.back().used = static_cast<int64_t>(takenOf(own, "GPUs"));
    }
    return gpus;
}

std::pair<HostState, std::string> conditionOf(const ClassAd& slot) {
    if (slot.flag("Absent") == true) return {HostState::down, "it has stopped reporting to the collector"};
    if (slot.flag("Offline") == true) return {HostState::down, "it is powered down"};
    if (slot.flag("Draining") == true || slot.text("State") == "Drained") {
        return {HostState::offline, slot.text("DrainReason")};
    }
    if (slot.flag("Start") == false) return {HostState::offline, "its START expression is false"};
    return {slotState(slot.text("State")).host, ""};
}

// A machine is as well as its best slot. A dynamic slot takes no further job, so its parent speaks for it.
void addState(const Slots& slots, HostInfo& host) {
    for (const HostState wanted : {HostState::up, HostState::offline, HostState::down}) {
        for (const ClassAd* slot : slots) {
            const auto [state, reason] = conditionOf(*slot);
            if (state != wanted || slot->text("SlotType") == "Dynamic") continue;
            host.state = state;
            host.reason = reason;
            return;
        }
    }
}

std::string nativeStateOf(const Slots& slots) {
    std::set<std::string> states;
    for (const ClassAd* slot : slots) states.insert(slot->text("State") + "/" + slot->text("Activity"));
    return join({states.begin(), states.end()}, ",");
}

HostInfo machineFrom(const std::string& name, const Slots& slots) {
    const ClassAd& first = *slots.front();
    HostInfo host;
    host.hostName = name;
    host.cpuArch = architectureOf(first.text("Arch"));
    host.osName = operatingSystemOf(first.text("OpSys"));
    host.cpuCount = first.count("TotalCpus");
    host.totalMemory = first.size("TotalMemory", kMiB);
    addState(slots, host);
    host.gpus = gpusOf(slots, host.state);
    for (const ClassAd* slot : slots) {
        host.mostCpusForAJob = std::max(host.mostCpusForAJob, slot->count("TotalSlotCpus"));
        host.mostMemoryForAJob = std::max(host.mostMemoryForAJob, slot->size("TotalSlotMemory", kMiB));
    }
    if (host.state == HostState::down) {  // all else is as it was last seen
        host.nativeState = first.flag("Absent") == true ? "Absent" : "Offline";
        return host;
    }
    host.nativeState = nativeStateOf(slots);
    host.usedCpuCount = static_cast<int64_t>(takenOf(slots, "Cpus"));
    if (const double memory = takenOf(slots, "Memory"); memory <= first.number("TotalMemory")) {
        host.reservedMemory = Bytes{static_cast<int64_t>(memory) * kMiB};
    }
    host.queueLength1M = first.number("TotalLoadAvg");
    host.freeFilesystem = first.size("TotalDisk", kKiB);
    for (const std::string& resource : resourcesOf(first)) {
        const std::optional<double> total = first.number("Total" + resource);
        if (total > 0) host.additionalResources.push_back({resource, total, takenOf(slots, resource)});
    }
    // Static slots may leave CPUs over, and a partitionable one may run out of memory first.
    const auto hasRoom = [](const ClassAd* slot) {
        return !isTaken(*slot) && conditionOf(*slot).first == HostState::up && slot->number("Cpus") > 0 &&
               slot->number("Memory") > 0;
    };
    if (host.state == HostState::up && std::ranges::none_of(slots, hasRoom)) host.occupancy = Occupancy::full;
    return host;
}

}  // namespace

std::string slotAttributes(const Strings& resources) {
    std::string names =
        "Machine,SlotType,State,Activity,Start,Draining,DrainReason,Absent,Offline,Arch,OpSys,Cpus,TotalCpus,Memory,"
        "TotalMemory,TotalSlotCpus,TotalSlotMemory,TotalDisk,TotalLoadAvg,MachineResources,GPUs_DeviceName,"
        "CUDADeviceName";
    for (const std::string& resource : resources) names += fmt::format(",{0},Total{0}", resource);
    return names;
}

Strings parseResourceNames(std::string_view slots) {
    std::set<std::string> names;
    for (const ClassAd& slot : ClassAd::parse(slots).records) {
        for (const std::string& name : resourcesOf(slot)) names.insert(name);
    }
    return {names.begin(), names.end()};
}

Parsed<HostInfo> parseMachines(std::string_view slots) {
    const Parsed<ClassAd> ads = ClassAd::parse(slots);
    Parsed<HostInfo> parsed{.unreadable = ads.unreadable, .saysEmpty = ads.saysEmpty};
    std::map<std::string, Slots> machines;
    for (const ClassAd& slot : ads.records) machines[slot.text("Machine")].push_back(&slot);
    if (machines.erase("") > 0) parsed.unreadable.emplace_back("a slot with no Machine");
    for (auto& [name, own] : machines) {
        // The dynamic slots from before a crash stay absent after the machine is back.
        const auto isAbsentSlot = [](const ClassAd* slot) { return slot->flag("Absent") == true; };
        if (!std::ranges::all_of(own, isAbsentSlot)) std::erase_if(own, isAbsentSlot);
        parsed.records.push_back(machineFrom(name, own));
    }
    return parsed;
}

Parsed<QueueInfo> parseQueues(std::string_view schedds, const std::string& thisHost, const Settings& settings) {
    Parsed<ClassAd> ads = ClassAd::parse(schedds);
    Parsed<QueueInfo> parsed{.unreadable = ads.unreadable};
    if (ads.records.empty() && !ads.saysEmpty) return parsed;
    if (ads.records.size() > 1) {
        std::erase_if(ads.records,
                      [&](const ClassAd& ad) { return shortHostName(ad.text("Machine")) != shortHostName(thisHost); });
    }
    const ClassAd schedd = ads.records.size() == 1 ? ads.records.front() : ClassAd{};
    for (const std::string& label : queueLabels(settings)) {
        QueueInfo& queue = parsed.records.emplace_back();
        queue.queueName = label;
        queue.isDefault = label == onlyOrDefaultQueue(settings);
        queue.maxJobs = schedd.count("MaxJobsRunning");
        queue.queueEnabled = queue.maxJobs != 0;
        if (const std::string name = schedd.text("Name"); !name.empty()) queue.additionalInfo = {{"Schedd", name}};
    }
    return parsed;
}

}  // namespace gridgate::htcondor
