#include "backends/site_defaults.h"

#include "backends/gpus.h"
#include "backends/site_rules.h"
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

// The site's defaults that have been added so far count only if `withDefaults`.
bool hasOption(const Launch& launch, const Strings& names, bool withDefaults) {
    return std::ranges::any_of(launch.nativeOptions, [&](const NativeOption& option) {
        const Strings found = option.isDefault() && !withDefaults ? Strings{} : namesAndValuesIn(option.text);
        return std::ranges::find_first_of(found, names, isSameName) != found.end();
    });
}

// Takes "NAME VALUE", "NAME=VALUE" or "NAME = VALUE" out of a line of options, and gives the value. The words of a
// value in double quotes, which is how LSF writes a list, are joined with commas.
std::string takeValue(std::string& line, const std::string& name) {
    Strings parts = words(line);
    const auto first = std::ranges::find_if(
        parts, [&](const std::string& word) { return isSameName(split(word, "=").front(), name); });
    if (name.empty() || first == parts.end()) return "";
    std::string value = first->substr(name.size());
    auto end = first + 1;
    while ((value.empty() || value == "=") && end != parts.end()) value = *end++;
    while (std::ranges::count(value, '"') == 1 && end != parts.end()) value += "," + *end++;
    std::erase(value, '"');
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

void addQos(Launch& launch, const NativeNames& names) {
    const std::string& qos = launch.request.qos;
    if (!madeOf(qos, "._-") || qos.starts_with('-'))
        refuse("Qos", "\"{}\" may have only letters, digits and ._-", excerpt(qos));
    launch.nativeOptions.push_back({Source::Qos, fmt::format(fmt::runtime(names.qos), qos)});
}

// A VO that has queues of its own keeps to them, whatever the job's category says.
void keepToQueuesOf(const Vo& vo, const std::string& name, JobRequest& request, const std::string& ofCategory,
                    const Settings& settings) {
    if (request.queue.empty()) request.queue = ofCategory;
    if (request.queue.empty())
        request.queue = isAmong(defaultQueue(settings), vo.queues) ? defaultQueue(settings) : vo.queues.front();
    for (const std::string& queue : queuesIn(request.queue)) {
        if (!isAmong(queue, vo.queues))
            refuse("Queue", "{} is not open to the VO {}; its queues are: {}", excerpt(queue), name,
                   join(vo.queues, ", "));
    }
}

// A category's queues are the site's own choice, so they need not be among those that it offers.
void chooseQueues(Launch& launch, const std::string& ofCategory, const Settings& settings,
                  const Capabilities& capabilities) {
    JobRequest& request = launch.request;
    const bool isInAQueueOfItsOwn = !request.reservation.empty() && request.queue.empty() &&
                                    capabilities.reservations && capabilities.reservations->isAQueue;
    const std::shared_ptr<const Vo> vo = isInAQueueOfItsOwn ? nullptr : settings.vo(launch.vo);
    if (vo && !vo->queues.empty()) keepToQueuesOf(*vo, launch.vo, request, ofCategory, settings);
    const Strings allowed = ofCategory.empty() ? settings.queuesOf(vo ? launch.vo : "") : queuesIn(ofCategory);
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

void addDefaultOption(Launch& launch, std::string text) {
    launch.nativeOptions.push_back({Source::SiteDefault, std::move(text)});
}

// Whatever is set already stays, so an earlier call's defaults come before a later one's.
void applyDefaults(Launch& launch, const JobDefaults& defaults, const Capabilities& capabilities) {
    const NativeNames& names = capabilities.nativeNames;
    JobRequest& request = launch.request;
    if (!request.wallTime && !hasOption(launch, names.wallTime, true)) request.wallTime = defaults.wallTime;
    if (request.project.empty() && !hasOption(launch, names.project, true)) request.project = defaults.project;

    if (!defaults.qos.empty() && names.qos.empty())
        refuse("default_qos", "is set, but the {} backend has no QOS", capabilities.name);
    if (!defaults.options.empty() && !capabilities.jobFeatures.contains(Feature::JobCategory))
        refuse("default_options", "is set, but the {} backend has no native options", capabilities.name);
    if (!defaults.qos.empty() && request.qos.empty())
        addDefaultOption(launch, fmt::format(fmt::runtime(names.qos), defaults.qos));
    const bool hadMemoryOption = hasOption(launch, names.memory, true);
    const auto placeOfOptions = std::ssize(launch.nativeOptions);
    for (std::string line : defaults.options) {
        addDefaultOption(launch, line);
        if (!takeValue(line, names.queue).empty())
            refuse("default_options", "may not set {}; use default_queue", names.queue);
    }

    // A job that has its hosts to itself is not held to one CPU's share of their memory.
    Resources& resources = request.resources;
    const bool hasMemory = resources.memory || resources.memoryPerHost || resources.exclusive.value_or(false);
    if (!defaults.memoryPerCpu || hasMemory || hadMemoryOption) return;
    if (!resources.countsCpus() && !names.megabytesPerCpu.empty() && hasOption(launch, names.placement, true)) {
        const std::string option = fmt::format(fmt::runtime(names.megabytesPerCpu), defaults.memoryPerCpu->in(kMiB));
        launch.nativeOptions.insert(launch.nativeOptions.begin() + placeOfOptions, {Source::SiteDefault, option});
        return;
    }
    const int64_t cpus = resources.totalCpus();
    resources.memory = MinimumSize{{std::min(defaults.memoryPerCpu->count, (int64_t{1} << 53) / cpus) * cpus}};
}

// The GPUs that a host must have to take the whole job. They do not count if all the hosts together have too few: to
// spread the job would not help then, and the scheduler may have GPUs that it does not list.
int64_t gpusForOneHost(const Resources& resources, const std::vector<HostInfo>& hosts) {
    if (!resources.wantsGpus()) return 0;
    const int64_t wanted = resources.gpus.value_or(resources.gpusPerHost.value_or(0));
    int64_t listed = 0;
    for (const HostInfo& host : hosts) listed += gpusOfModel(host, resources.gpuModel);
    return listed >= wanted ? wanted : 0;
}

// Where the hosts' sizes are not known, one is taken to be large enough: a job that does not fit is then refused, and
// never runs with fewer CPUs than it wants.
bool fitsOnOneHost(const Launch& launch) {
    const Resources& resources = launch.request.resources;
    const int64_t cpus = resources.totalCpus();
    if (!allowsOneHost(launch)) return false;
    if (!launch.reservedSlots.empty()) {
        return std::ranges::any_of(launch.reservedSlots,
                                   [&](const HostSlots& part) { return part.slots.value_or(cpus) >= cpus; });
    }
    if (!launch.hosts) return true;

    const Strings queues = launch.request.queue.empty() ? Strings{launch.firstQueue()} : queuesIn(launch.request.queue);
    std::set<std::string> candidates;
    for (const std::string& name : resources.candidateHosts) candidates.insert(shortHostName(name));
    const auto serves = [&](const HostInfo& host) {
        return std::ranges::find_first_of(host.queues, queues) != host.queues.end();
    };
    const bool isTied = std::ranges::any_of(*launch.hosts, serves);  // some schedulers' queues are not tied to hosts
    const Bytes memory = resources.memory.value_or(MinimumSize{}).least();
    const int64_t gpus = gpusForOneHost(resources, *launch.hosts);
    bool isAnySizeKnown = false;
    for (const HostInfo& host : *launch.hosts) {
        const std::optional<int64_t> size = host.mostCpusForAJob ? host.mostCpusForAJob : host.cpuCount;
        const bool isCandidate = candidates.empty() || candidates.contains(shortHostName(host.hostName));
        if (!size || !isCandidate || (isTied && !serves(host))) continue;
        if (*size >= cpus && host.totalMemory.value_or(memory) >= memory &&
            gpusOfModel(host, resources.gpuModel) >= gpus)
            return true;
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
    return hasOption(launch, names, false);
}

bool allowsOneHost(const Launch& launch) {
    const int64_t cpus = launch.request.resources.totalCpus();
    const std::vector<const QueueInfo*> queues = launch.possibleQueues();
    return queues.empty() || std::ranges::any_of(queues, [&](const QueueInfo* queue) {
               return queue->leastHosts <= 1 && queue->mostCpusOnAHost.value_or(cpus) >= cpus;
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
    if (!request.qos.empty()) addQos(launch, capabilities.nativeNames);
    chooseQueues(launch, ofCategory, settings, capabilities);

    if (const std::shared_ptr<const Vo> vo = settings.vo(launch.vo)) applyDefaults(launch, vo->defaults, capabilities);
    const auto ofQueue = settings.queueDefaults.find(launch.firstQueue());
    if (ofQueue != settings.queueDefaults.end()) applyDefaults(launch, ofQueue->second, capabilities);
    applyDefaults(launch, settings.defaults, capabilities);

    Resources& resources = request.resources;
    const bool gpusNeedAHostCount =
        resources.wantsGpus() && capabilities.gpus.countsByHost && resources.totalCpus() > 1;
    if ((resources.prefersOneHost || gpusNeedAHostCount) && !resources.hostCount() &&
        !hasNativeOption(launch, capabilities.nativeNames.placement) && fitsOnOneHost(launch))
        resources.hosts = 1;

    // Where the scheduler places each CPU by itself, a task's CPUs stay together only if the hosts' shares are fixed.
    const int64_t each = resources.cpusPerTask.value_or(1);
    if (each > 1 && !capabilities.groupsThreads && !resources.hostCount()) {
        if (fitsOnOneHost(launch)) resources.hosts = 1;
        if (!resources.hosts) resources.cpusPerHost = each;
    }
    if (const std::optional<int64_t> hosts = resources.hostCount(); hosts && resources.gpusPerHost)
        resources.gpus = *hosts * *resources.gpusPerHost;
}

}  // namespace gridgate
