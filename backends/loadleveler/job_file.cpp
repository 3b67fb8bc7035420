#include "backends/loadleveler/job_file.h"

#include "backends/gpus.h"
#include "backends/loadleveler/keywords.h"
#include "backends/loadleveler/requirements.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::loadleveler {
namespace {

// The other POSIX limits have no keyword in older versions, so only the wrapper sets them.
constexpr std::pair<Feature, std::string_view> kSizeLimits[] = {
    {Feature::DataSegmentLimit, "data_limit"}, {Feature::CoreDumpLimit, "core_limit"},
    {Feature::FileSizeLimit, "file_limit"},    {Feature::StackSizeLimit, "stack_limit"},
    {Feature::MemoryLimit, "rss_limit"},       {Feature::VirtualMemoryLimit, "as_limit"},
};

// A name is one word, which other values may refer to as $(job_name).
std::string jobName(const std::string& name) {
    std::string word = descriptiveValue(name);
    std::ranges::replace_if(
        word,
        [](char c) {
            return (c & 0x80) == 0 && !madeOf({&c, 1}, "._-+");
        },
        '_');
    return word;
}

// LoadLeveler takes only some combinations of these keywords.
void addGrouping(Keywords& keywords, const Resources& resources) {
    const int64_t tasks = resources.totalCpus();
    keywords.add("job_type", tasks == 1 ? "serial" : "parallel");
    if (tasks == 1) return;
    const std::optional<int64_t> nodes = resources.hostCount();
    if (nodes) keywords.add("node", std::to_string(*nodes));
    if (resources.cpusPerHost || !resources.cpus) {
        keywords.add("tasks_per_node", std::to_string(resources.cpusPerHost.value_or(1)));
    } else {
        keywords.add("total_tasks", std::to_string(tasks));
        if (!nodes) keywords.add("blocking", "unlimited");
    }
}

// Each amount is per task.
std::string consumablesOf(const Resources& resources) {
    const int64_t tasks = resources.totalCpus();
    Strings terms;
    if (resources.memory) {
        terms.push_back(
            fmt::format("ConsumableMemory({} mb)", divideRoundingUp(resources.memory->least().in(kMiB), tasks)));
    }
    for (const auto& [name, amount] : resources.consumables) {
        if (!madeOf(name, "_")) refuse("Resource", "name \"{}\" may have only letters, digits and _", excerpt(name));
        if (resources.memory && equalIgnoringCase(name, "ConsumableMemory")) {
            refuse("Resource", "{} repeats TotalPhysicalMemory; keep one", name);
        }
        if (amount > 0) terms.push_back(fmt::format("{}({})", name, divideRoundingUp(amount, tasks)));
    }
    return join(terms, " ");
}

// The GPUs go in node_resources, which a step has only once: the other terms of the first native one join them. No
// resource may be in resources too. Gives the native options that are left.
std::vector<NativeOption> addGpus(Keywords& keywords, const Launch& launch, const LoadLevelerSettings& settings) {
    if (!launch.request.resources.wantsGpus()) return launch.nativeOptions;
    const std::string& name = settings.gpuResource;
    if (!madeOf(name, "_")) refuse("Gpus", "is not offered by this site (loadleveler.gpu_resource); remove it");
    if (launch.request.resources.consumables.contains(name))
        refuse("Resource", "{} is a second request for GPUs; keep only Gpus or GpusPerHost", name);
    const std::optional<int64_t> each = gpusOnEachHost(launch, words(kPlacementKeywords));
    if (!each) refuseUncountedHosts("LoadLeveler");

    Strings onEachNode = {fmt::format("{}({})", name, *each)};
    bool hasJoined = false;
    std::vector<NativeOption> others;
    for (const NativeOption& option : launch.nativeOptions) {
        const std::string_view line = option.text;
        const size_t equals = std::min(line.find('='), line.size());
        const size_t start = std::min(line.find_first_not_of("#@ \t"), equals);
        const std::string keyword = lowerCase(trim(line.substr(start, equals - start)));
        if (equals == line.size() || (keyword != "resources" && keyword != "node_resources")) {
            others.push_back(option);
            continue;
        }
        Strings kept;
        for (const std::string_view term : split(line.substr(equals + 1), ")")) {
            if (equalIgnoringCase(trim(split(term, "(").front()), name)) {
                giveWayToGpus(option, option.text);
            } else if (!trim(term).empty()) {
                kept.push_back(fmt::format("{})", trim(term)));
            }
        }
        if (keyword == "node_resources" && !std::exchange(hasJoined, true)) {
            std::ranges::move(kept, std::back_inserter(onEachNode));
        } else if (!kept.empty()) {
            others.push_back({option.source, keyword + " = " + join(kept, " ")});
        }
    }
    keywords.add("node_resources", join(onEachNode, " "), "Gpus");
    return others;
}

void addLimits(Keywords& keywords, const JobRequest& request) {
    const Resources& resources = request.resources;
    const std::map<Feature, int64_t>& limits = request.program.limits;
    if (request.wallTime) keywords.add("wall_clock_limit", hoursMinutesSeconds(*request.wallTime));
    if (resources.cpuTimePerHost) keywords.add("cpu_limit", hoursMinutesSeconds(*resources.cpuTimePerHost));
    if (resources.cpuTime) {
        const Seconds perTask(divideRoundingUp(resources.cpuTime->count(), resources.totalCpus()));
        keywords.add("job_cpu_limit", hoursMinutesSeconds(perTask));
    }
    for (const auto& [limit, keyword] : kSizeLimits) {
        if (!limits.contains(limit)) continue;
        // The wrapper must be able to write its records; it sets the exact limit for the program itself.
        const int64_t least = limit == Feature::FileSizeLimit ? 1 : 0;
        keywords.add(keyword, fmt::format("{}kb", std::max(least, Bytes{limits.at(limit)}.in(kKiB))));
    }
}

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    const Resources& resources = request.resources;
    Keywords keywords;
    keywords.add("job_name", jobName(request.name));
    keywords.add("step_name", std::string(kTagPrefix) + launch.id);
    keywords.add("comment", descriptiveValue(request.description));
    keywords.addName("account_no", request.project, "JobProject");
    keywords.addName("class", request.queue, "Queue");
    keywords.addName("ll_res_id", request.reservation, "Reservation");
    addGrouping(keywords, resources);
    if (resources.exclusive) keywords.add("node_usage", *resources.exclusive ? "not_shared" : "shared");
    keywords.add("requirements", requirementsOf(resources, settings.loadLeveler), "Resources");
    keywords.add("resources", consumablesOf(resources), "ConsumableResources");
    const std::vector<NativeOption> natives = addGpus(keywords, launch, settings.loadLeveler);
    addLimits(keywords, request);

    keywords.addName("initialdir", launch.paths.work(), "jobs_dir");
    keywords.addName("output", launch.paths.log(), "jobs_dir");
    keywords.addName("error", launch.paths.log(), "jobs_dir");
    keywords.add("shell", "/bin/sh");
    keywords.add("restart", request.rerunnable ? "yes" : "no");
    keywords.add("notification", "never");
    for (const NativeOption& option : natives) keywords.addNative(option);

    // At job_cpu_limit LoadLeveler kills the wrapper too, which leaves no record. The kernel's limit stops a program of
    // one process just before that, so that the wrapper can tell what happened.
    const std::string softLimit = resources.cpuTime && !resources.cpuTimePerHost
                                      ? fmt::format("ulimit -S -t {} 2>/dev/null\n", resources.cpuTime->count())
                                      : "";
    return wrapperScript(launch, settings,
                         {.directives = keywords.text() + softLimit,
                          .idVariable = "LOADL_STEP_ID",
                          .mostCpuTime = resources.cpuTimePerHost,
                          .leavesSignsOfLife = true,
                          .folderVariables = {"LOADL_STEP_INITDIR"}});
}

}  // namespace gridgate::loadleveler
