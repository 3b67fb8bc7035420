#include "backends/site_defaults.h"

#include "model/error.h"

namespace gridgate {
namespace {

using Source = NativeOption::Source;

// A flag's letter case matters, and a keyword's does not.
bool isSameName(std::string_view word, std::string_view name) {
    return name.starts_with('-') ? word == name : equalIgnoringCase(word, name);
}

Strings namesAndValuesIn(std::string line) {
    std::ranges::replace_if(
        line,
        [](char c) {
            return contains("=,:[]()\"", {&c, 1});
        },
        ' ');
    return words(line);
}

// Takes "NAME VALUE", "NAME=VALUE" or "NAME = VALUE" out of a line of options, and gives the value.
std::string takeValue(std::string& line, const std::string& name) {
    Strings parts = words(line);
    const auto first = std::ranges::find_if(
        parts, [&](const std::string& word) { return isSameName(split(word, "=").front(), name); });
    if (name.empty() || first == parts.end()) return "";
    std::string value = first->substr(name.size());
    auto end = first + 1;
    while ((value.empty() || value == "=") && end != parts.end()) value = *end++;
    parts.erase(first, end);
    // All that is left may be a directive's prefix.
    line = std::ranges::any_of(parts, [](const std::string& word) { return !contains("#@ #BSUB", word); })
               ? join(parts, " ")
               : "";
    return value.substr(value.starts_with('=') ? 1 : 0);
}

const Strings& optionsOfCategory(const std::string& name, const Settings& settings) {
    const auto found = settings.jobCategories.find(name);
    if (found != settings.jobCategories.end()) return found->second;
    Strings names;
    for (const auto& [each, options] : settings.jobCategories) {
        if (!settings.withdrawnCategories.contains(each)) names.push_back(each);
    }
    refuse("JobCategory", "{} is not configured here; the site has: {}", excerpt(name),
           names.empty() ? "none" : join(names, ", "));
}

// Gives the queues that the category names, if it does.
std::string addCategory(Launch& launch, const Settings& settings, const NativeNames& names) {
    std::string queues;
    for (std::string line : optionsOfCategory(launch.request.category, settings)) {
        if (std::string value = takeValue(line, names.queue); !value.empty()) queues = std::move(value);
        if (!line.empty()) launch.nativeOptions.push_back({Source::JobCategory, line});
    }
    return queues;
}

void addNativeSpecification(Launch& launch, const Settings& settings) {
    if (!settings.allowNativeSpecification)
        refuse("NativeSpecification", "is not allowed by this site (allow_native_specification); use a JobCategory");
    for (const std::string_view line : split(launch.request.nativeSpecification, "\n")) {
        if (!trim(line).empty()) launch.nativeOptions.push_back({Source::NativeSpecification, std::string(trim(line))});
    }
}

// A category's queues are the site's own choice, so they need not be among those that it offers.
void chooseQueues(JobRequest& request, const std::string& ofCategory, const Settings& settings,
                  const Capabilities& capabilities) {
    const Strings allowed = ofCategory.empty() ? settings.queues : queuesIn(ofCategory);
    Strings queues = queuesIn(request.queue);
    if (queues.empty() && !request.queue.empty()) refuse("Queue", "\"{}\" names no queue", excerpt(request.queue));
    if (queues.empty()) queues = queuesIn(ofCategory.empty() ? settings.defaultQueue : ofCategory);
    if (queues.empty() && !allowed.empty()) queues = {allowed.front()};
    for (const std::string& queue : queues) {
        if (allowed.empty() || isAmong(queue, allowed)) continue;
        if (ofCategory.empty())
            refuse("Queue", "{} is unknown; the queues are: {}", excerpt(queue), join(allowed, ", "));
        refuse("Queue", "is {}, but the JobCategory {} runs in {}; remove one", excerpt(queue), request.category,
               ofCategory);
    }
    if (!capabilities.takesQueueLists && !queues.empty()) queues.resize(1);
    request.queue = join(queues, ",");
}

// Whatever is set already stays, so an earlier call's defaults come before a later one's.
void applyDefaults(Launch& launch, const JobDefaults& defaults, const Capabilities& capabilities) {
    const NativeNames& names = capabilities.nativeNames;
    JobRequest& request = launch.request;
    Resources& resources = request.resources;
    if (!request.wallTime) request.wallTime = defaults.wallTime;
    if (request.project.empty() && !defaults.project.empty() && !hasNativeOption(launch, names.project))
        request.project = defaults.project;

    // A job that has its hosts to itself is not held to one CPU's share of their memory.
    const bool hasMemory = resources.memory || resources.memoryPerHost || resources.exclusive.value_or(false);
    if (defaults.memoryPerCpu && !hasMemory && !hasNativeOption(launch, names.memory)) {
        const int64_t cpus = resources.totalCpus();
        resources.memory = MinimumSize{{std::min(defaults.memoryPerCpu->count, (int64_t{1} << 53) / cpus) * cpus}};
    }

    if (!defaults.qos.empty() && names.qos.empty())
        refuse("default_qos", "is set, but the {} backend has no QOS; use default_options", capabilities.name);
    if (!defaults.options.empty() && !capabilities.jobFeatures.contains(Feature::JobCategory))
        refuse("default_options", "is set, but the {} backend has no native options", capabilities.name);
    if (!defaults.qos.empty()) launch.nativeOptions.push_back({Source::SiteDefault, names.qos + defaults.qos});
    for (const std::string& line : defaults.options) launch.nativeOptions.push_back({Source::SiteDefault, line});
}

// Where the hosts' sizes are not known, one is taken to be large enough: a job that does not fit is then refused, and
// never runs with fewer CPUs than it wants.
bool fitsOnOneHost(const Launch& launch, const Strings& queues) {
    const Resources& resources = launch.request.resources;
    const int64_t cpus = resources.totalCpus();
    if (!launch.reservedSlots.empty()) {
        return std::ranges::any_of(launch.reservedSlots,
                                   [&](const HostSlots& part) { return part.slots.value_or(cpus) >= cpus; });
    }
    if (!launch.hosts) return true;

    std::set<std::string> candidates;
    for (const std::string& name : resources.candidateHosts) candidates.insert(shortHostName(name));
    const auto serves = [&](const HostInfo& host) {
        return std::ranges::find_first_of(host.queues, queues) != host.queues.end();
    };
    const bool isTied = std::ranges::any_of(*launch.hosts, serves);  // some schedulers' queues are not tied to hosts
    const Bytes memory = resources.memory.value_or(MinimumSize{}).least();
    bool isAnySizeKnown = false;
    for (const HostInfo& host : *launch.hosts) {
        const std::optional<int64_t> size = host.mostCpusForAJob ? host.mostCpusForAJob : host.cpuCount;
        const bool isCandidate = candidates.empty() || candidates.contains(shortHostName(host.hostName));
        if (!size || !isCandidate || (isTied && !serves(host))) continue;
        if (*size >= cpus && host.totalMemory.value_or(memory) >= memory) return true;
        isAnySizeKnown = true;
    }
    return !isAnySizeKnown;
}

}  // namespace

std::optional<Seconds> defaultWallTimeIn(const std::string& queue, const Settings& settings) {
    const auto own = settings.queueDefaults.find(queue);
    return own != settings.queueDefaults.end() && own->second.wallTime ? own->second.wallTime
                                                                       : settings.defaults.wallTime;
}

bool hasNativeOption(const Launch& launch, const Strings& names) {
    return std::ranges::any_of(launch.nativeOptions, [&](const NativeOption& option) {
        const Strings found = option.isDefault() ? Strings{} : namesAndValuesIn(option.text);
        return std::ranges::find_first_of(found, names, isSameName) != found.end();
    });
}

bool mayBeSpread(const Launch& launch, const Strings& placement) {
    const Resources& resources = launch.request.resources;
    return resources.hostCount().value_or(resources.totalCpus()) > 1 || hasNativeOption(launch, placement);
}

void applySiteDefaults(Launch& launch, const Settings& settings, const Capabilities& capabilities) {
    JobRequest& request = launch.request;
    const std::string ofCategory =
        request.category.empty() ? "" : addCategory(launch, settings, capabilities.nativeNames);
    if (!request.nativeSpecification.empty()) addNativeSpecification(launch, settings);
    chooseQueues(request, ofCategory, settings, capabilities);

    const Strings queues = queuesIn(request.queue.empty() ? launch.schedulersDefaultQueue : request.queue);
    const auto ofQueue = queues.empty() ? settings.queueDefaults.end() : settings.queueDefaults.find(queues.front());
    if (ofQueue != settings.queueDefaults.end()) applyDefaults(launch, ofQueue->second, capabilities);
    applyDefaults(launch, settings.defaults, capabilities);

    Resources& resources = request.resources;
    if (resources.prefersOneHost && !resources.hostCount() &&
        !hasNativeOption(launch, capabilities.nativeNames.placement) && fitsOnOneHost(launch, queues))
        resources.hosts = 1;
}

}  // namespace gridgate
