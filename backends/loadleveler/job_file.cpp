#include "backends/loadleveler/job_file.h"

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
    addLimits(keywords, request);

    keywords.addName("initialdir", launch.paths.work(), "jobs_dir");
    keywords.addName("output", launch.paths.log(), "jobs_dir");
    keywords.addName("error", launch.paths.log(), "jobs_dir");
    keywords.add("shell", "/bin/sh");
    keywords.add("restart", request.rerunnable ? "yes" : "no");
    keywords.add("notification", "never");
    for (const NativeOption& option : launch.nativeOptions) keywords.addNative(option);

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
