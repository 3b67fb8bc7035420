#include "backends/gridengine/job_file.h"

#include "backends/command/directives.h"
#include "backends/gpus.h"
#include "backends/gridengine/formats.h"
#include "backends/gridengine/options.h"
#include "backends/gridengine/platform_names.h"
#include "backends/site_defaults.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::gridengine {
namespace {

// Grid Engine keeps a few words for itself.
std::string jobName(const std::string& name) {
    const std::string adapted = adaptedName(name);
    if (adapted.empty()) return "gridgate";
    return isAmong(lowerCase(adapted), Strings{"none", "all", "template"}) ? adapted + "_" : adapted;
}

// A job cannot say how its slots are to be spread; each parallel environment has one rule for that.
const std::string& environmentFor(const Resources& resources, const GridEngineSettings& settings) {
    const std::optional<int64_t> hosts = resources.hostCount();
    if (!hosts) return settings.parallelEnvironment;
    if (*hosts == 1) return settings.singleHostEnvironment;
    const char* element = resources.cpusPerHost ? "IndividualCPUCount" : "TotalResourceCount";
    if (resources.totalCpus() % *hosts != 0) {
        refuse(element, "must divide TotalCPUCount: Grid Engine cannot fix the number of hosts otherwise");
    }
    const int64_t each = resources.totalCpus() / *hosts;
    const auto found = settings.fixedEnvironments.find(std::to_string(each));
    if (found == settings.fixedEnvironments.end()) {
        refuse(element,
               "needs a parallel environment with {} slots on each host, and gridengine.fixed_environments has none; "
               "give only TotalCPUCount",
               each);
    }
    return found->second;
}

int64_t slotsOnAHost(const Resources& resources) {
    return resources.totalCpus() / resources.hostCount().value_or(resources.totalCpus());
}

// Grid Engine multiplies h_cpu by the slots.
std::optional<Seconds> cpuTimePerSlot(const Resources& resources) {
    std::optional<Seconds> least;
    const auto consider = [&](const std::optional<Seconds>& limit, int64_t slots) {
        if (limit) least = std::min(least.value_or(*limit), Seconds(divideRoundingUp(limit->count(), slots)));
    };
    consider(resources.cpuTime, resources.totalCpus());
    consider(resources.cpuTimePerHost, slotsOnAHost(resources));
    return least;
}

void addResources(Options& options, const JobRequest& request, const GridEngineSettings& settings) {
    const Resources& resources = request.resources;
    const auto share = [&](const std::string& name, int64_t amount) {
        return isAmong(name, settings.perJobResources) ? amount : divideRoundingUp(amount, resources.totalCpus());
    };
    if (request.wallTime) options.addResource("h_rt", hoursMinutesSeconds(*request.wallTime), "WallTimeLimit");
    if (const auto limit = cpuTimePerSlot(resources)) {
        options.addResource("h_cpu", hoursMinutesSeconds(*limit),
                            resources.cpuTime ? "TotalCPUTime" : "IndividualCPUTime");
    }
    // A reservation holds only slots, and Grid Engine refuses a job inside one that asks for free memory.
    const bool picksHosts = resources.memory && !request.reservation.empty();
    if (resources.memory && !picksHosts) {
        const Bytes each{share(settings.memoryResource, resources.memory->least().count)};
        options.addResource(settings.memoryResource, megabytes(each), "TotalPhysicalMemory");
    }
    Bytes onAHost = resources.memoryPerHost.value_or(MinimumSize{}).least();
    if (picksHosts) {
        const int64_t perSlot = divideRoundingUp(resources.memory->least().count, resources.totalCpus());
        onAHost = std::max(onAHost, Bytes{perSlot * slotsOnAHost(resources)});
    }
    if (onAHost.count > 0) options.addResource("mem_total", megabytes(onAHost), "IndividualPhysicalMemory");
    options.addResource("arch", archExpression(resources.architecture, resources.operatingSystem), "CPUArchitecture");
    if (resources.exclusive.value_or(false)) {
        options.addResource(settings.exclusiveResource, "true", "ExclusiveExecution");
    }
    for (const std::string& name : resources.nodeProperties) options.addResource(name, "true", "NodeProperty");
    for (const auto& [name, amount] : resources.consumables) {
        if (!isAmong(name, settings.perJobResources) && amount % resources.totalCpus() != 0) {
            refuse("Resource",
                   "{} is counted for each slot, so it must be a multiple of the job's {} CPUs, unless the site "
                   "lists it in gridengine.per_job_resources",
                   excerpt(name), resources.totalCpus());
        }
        options.addResource(name, std::to_string(share(name, amount)), "Resource");
    }
}

// The amount to ask of the consumable, which Grid Engine takes for each slot, for each host, or on the first host only.
int64_t gpuAmount(const Launch& launch, MemoryScope scope) {
    const Resources& resources = launch.request.resources;
    const char* element = resources.gpusPerHost ? "GpusPerHost" : "Gpus";
    if (scope == MemoryScope::slot) {
        if (!resources.gpus)
            refuse(element, "needs TotalResourceCount here, since this site counts GPUs for each slot");
        if (*resources.gpus % resources.totalCpus() != 0) {
            refuse(
                element,
                "makes {} for {}, but this site counts GPUs for each slot; ask for a whole number of GPUs for each CPU",
                counted(*resources.gpus, "GPU"), counted(resources.totalCpus(), "CPU"));
        }
        return *resources.gpus / resources.totalCpus();
    }
    if (scope == MemoryScope::job && mayBeSpread(launch, {"-pe"})) {
        refuse(element,
               "is for a job that may run on several hosts, but this site gives a job GPUs only on its first "
               "(gridengine.gpus_per); ask for one host");
    }
    const std::optional<int64_t> each = gpusOnEachHost(launch, {"-pe"});
    if (!each) refuseUncountedHosts("this site");
    return *each;
}

void addGpus(Options& options, const Launch& launch, const GridEngineSettings& settings) {
    const Resources& resources = launch.request.resources;
    if (!resources.wantsGpus()) return;
    if (settings.gpuResource.empty())
        refuse("Gpus", "is not offered by this site (gridengine.gpu_resource); remove it");
    options.addResource(settings.gpuResource, std::to_string(gpuAmount(launch, settings.gpusPer)), "Gpus");
    if (!resources.gpuModel.empty() && settings.gpuModelResource.empty())
        refuse("GpuModel", "cannot be chosen at this site (gridengine.gpu_model_resource); remove it");
    options.addResource(settings.gpuModelResource, checkedName(resources.gpuModel, "GpuModel", "._-+"), "GpuModel");
}

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    const Resources& resources = request.resources;
    Options options;
    options.add({"-N", jobName(request.name)});
    options.add({"-A", std::string(kTagPrefix) + launch.id});
    if (launch.isArray()) options.add({"-t", fmt::format("1-{}", launch.tasks.size())});
    options.addName("-P", request.project, "JobProject");
    options.addPlaces(request.queue, resources.candidateHosts);
    options.addName("-ar", request.reservation, "Reservation");
    if (resources.totalCpus() > 1) {
        const std::string& environment = environmentFor(resources, settings.gridEngine);
        if (environment.empty()) refuse("TotalCPUCount", "is above 1, but this site has no parallel environment");
        options.add(
            {"-pe", checkedName(environment, "parallel_environment", "._-+*"), std::to_string(resources.totalCpus())});
    }
    addResources(options, request, settings.gridEngine);
    addGpus(options, launch, settings.gridEngine);

    options.addName("-wd", launch.paths.work(), "jobs_dir");
    options.addName("-o", launch.paths.log(), "jobs_dir");
    options.add({"-j", "y"});
    options.add({"-S", "/bin/sh"});
    options.add({"-r", request.rerunnable ? "y" : "n"});
    const bool dependsOnSlots = resources.cpus || resources.cpusPerHost || resources.hosts || resources.memory ||
                                cpuTimePerSlot(resources) || !resources.consumables.empty() ||
                                (resources.wantsGpus() && settings.gridEngine.gpusPer == MemoryScope::slot);
    for (const NativeOption& option : launch.nativeOptions) {
        if (dependsOnSlots && isAmong("-pe", words(option.text))) {
            if (option.isDefault()) continue;
            refuse(option.element(),
                   "may not use -pe in a job that gives a CPU count or an amount to share among its slots");
        }
        options.addNative(option);
    }

    // A member that needs its true index is in an array only if that index is its number.
    const bool showsIndex = launch.isArray() || !mayBeSpread(launch, {"-pe"});
    const std::optional<Seconds> perSlot = cpuTimePerSlot(resources);
    return wrapperScript(launch, settings,
                         {.directives = options.directives(),
                          .idVariable = "JOB_ID",
                          .taskId = "$JOB_ID.$SGE_TASK_ID",
                          .taskNumber = "$SGE_TASK_ID",
                          .mostCpuTime = perSlot ? std::optional(*perSlot * slotsOnAHost(resources)) : std::nullopt,
                          .indexVariable = showsIndex ? "SGE_TASK_ID" : "",
                          .arrayVariables = words("SGE_TASK_ID SGE_TASK_FIRST SGE_TASK_LAST SGE_TASK_STEPSIZE"),
                          .nameVariable = "JOB_NAME",
                          .tasksShareId = true,
                          .folderVariables = {"SGE_O_WORKDIR", "SGE_CWD_PATH"}});
}

}  // namespace gridgate::gridengine
