#include "backends/slurm/job_file.h"

#include "backends/command/directives.h"
#include "backends/command/equipment.h"
#include "backends/gpus.h"
#include "backends/site_defaults.h"
#include "backends/slurm/options.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::slurm {
namespace {

constexpr std::string_view kFeaturePunctuation = "._-";

constexpr std::string_view kTagPrefix = "gridgate";

// To Slurm a size of 0 means all that the node has.
std::string megabytesEach(const MinimumSize& size, int64_t shares = 1) {
    return fmt::format("{}M", std::max<int64_t>(1, divideRoundingUp(size.least().in(kMiB), shares)));
}

std::optional<int64_t> nodesOf(const Resources& resources) {
    return resources.totalCpus() == 1 ? 1 : resources.hostCount();
}

int64_t tasksOf(const Resources& resources, int64_t cpusEach) {
    return resources.cpusPerHost
               ? divideRoundingUp(*resources.cpusPerHost, cpusEach) * resources.hostCount().value_or(1)
               : divideRoundingUp(resources.totalCpus(), cpusEach);
}

std::optional<int64_t> certainNodes(const Launch& launch, const Resources& resources) {
    const bool isOneTask = tasksOf(resources, launch.request.cpusEach()) == 1 &&
                           !hasNativeOption(launch, words(kSpreadingOptions)) && allowsOneHost(launch);
    return resources.hostCount() || !isOneTask ? resources.hostCount() : 1;
}

// The number of nodes is given wherever it is certain, since some sites refuse a job without one.
void addGrouping(Options& options, const Launch& launch, const Resources& resources, int64_t cpusEach) {
    const bool countsCpus = resources.countsCpus();
    if (countsCpus) options.keepFromDefaults({"--cpus-per-task", "--cpus-per-gpu", "--ntasks-per-node"});
    if (countsCpus) options.add("ntasks", std::to_string(tasksOf(resources, cpusEach)));
    if (countsCpus && (cpusEach > 1 || resources.cpusPerTask)) options.add("cpus-per-task", std::to_string(cpusEach));
    if (const auto nodes = certainNodes(launch, resources)) options.add("nodes", std::to_string(*nodes));
    if (resources.cpusPerHost)
        options.add("ntasks-per-node", std::to_string(divideRoundingUp(*resources.cpusPerHost, cpusEach)));
}

// With PrivateData, Slurm may name no node at all. The others cannot be excluded then, so the job names its own.
bool mustNameItsNodes(const Launch& launch) {
    return launch.hosts && launch.hosts->empty() && !launch.request.resources.candidateHosts.empty();
}

// Whether it may get a node whose platform Slurm does not know.
bool mayGetUnknownPlatform(const Launch& launch) {
    return launch.hosts && (launch.hosts->empty() || std::ranges::any_of(*launch.hosts, hasNeverBooted));
}

// Before version 23.02, --nodelist asks for all the nodes that it names. So it names only as many as the job has.
void addNodeList(Options& options, const Resources& resources) {
    const int64_t count = resources.hostCount().value();
    if (count > std::ssize(resources.candidateHosts))
        refuse("CandidateHosts", "has fewer hosts than the {} that the job needs", count);
    Strings names;
    for (const std::string& name : resources.candidateHosts)
        names.push_back(checkedName(name, "CandidateHosts", "._-"));
    names.resize(count);
    options.add("nodelist", join(names, ","));
}

// Slurm takes memory for each node or for each CPU, and never both.
void addMemory(Options& options, const Resources& resources) {
    if (resources.memoryPerCpu) return options.add("mem-per-cpu", megabytesEach({*resources.memoryPerCpu}));
    const std::optional<int64_t> nodes = nodesOf(resources);
    if (resources.memory && !nodes) {
        const Bytes perCpu{divideRoundingUp(resources.memory->least().count, resources.totalCpus())};
        if (resources.memoryPerHost && resources.memoryPerHost->least() > perCpu) {
            refuse("IndividualPhysicalMemory", "together with TotalPhysicalMemory needs TotalResourceCount on Slurm");
        }
        return options.add("mem-per-cpu", megabytesEach(*resources.memory, resources.totalCpus()));
    }
    if (!resources.memory && !resources.memoryPerHost) return;
    const int64_t share = resources.memory ? divideRoundingUp(resources.memory->least().count, nodes.value_or(1)) : 0;
    const int64_t each = resources.memoryPerHost ? resources.memoryPerHost->least().count : 0;
    options.add("mem", megabytesEach({{std::max(share, each)}}));
}

// Gives the entry for --gres, if the GPUs go there. That is preferred, since only select/cons_tres takes --gpus. Slurm
// gives each node of a job at least one GPU, so a smaller total is rounded up.
Strings addGpus(Options& options, const Launch& launch, const Resources& resources) {
    if (!resources.wantsGpus()) return {};
    const std::string& model = checkedName(resources.gpuModel, "GpuModel", "._-+");
    const auto typed = [&](int64_t count) { return fmt::format("{}{}{}", model, model.empty() ? "" : ":", count); };
    if (resources.gpusPerHost) return {"gpu:" + typed(*resources.gpusPerHost)};
    const int64_t total = resources.gpus.value();
    const std::optional<int64_t> nodes = certainNodes(launch, resources);
    if (nodes && (total % *nodes == 0 || total < *nodes)) return {"gpu:" + typed(divideRoundingUp(total, *nodes))};
    options.add("gpus", typed(total));
    return {};
}

// Gives the native options less those that count GPUs. sbatch takes only one --gres, so the other entries of a native
// one move to `generic`.
std::vector<NativeOption> besideGpus(std::vector<NativeOption> natives, Strings& generic) {
    const auto nameIn = [](std::string_view entry) { return split(split(entry, "/").back(), ":").front(); };
    for (NativeOption& option : natives) {
        Strings kept;
        for (const std::string& word : words(option.text)) {
            const std::string_view name = split(word, "=").front();
            if (isAmong(name, words("--gpus --gpus-per-node --gpus-per-socket --gpus-per-task --ntasks-per-gpu"))) {
                giveWayToGpus(option, word);
            } else if (!word.starts_with("--gres=")) {
                kept.push_back(word);
            } else {
                for (const std::string_view entry : split(std::string_view(word).substr(name.size() + 1), ",")) {
                    const bool isRepeated = std::ranges::find(generic, nameIn(entry), nameIn) != generic.end();
                    if (nameIn(entry) == "gpu") {
                        giveWayToGpus(option, word);
                    } else if (!isRepeated) {
                        generic.push_back(checkedName(std::string(entry), option.element()));
                    } else if (!option.isDefault()) {
                        refuse(option.element(), "asks for {} a second time; keep one", excerpt(nameIn(entry)));
                    }
                }
            }
        }
        option.text = join(kept, " ");
    }
    return natives;
}

// Adds the licences, and gives the entries for --gres.
Strings addConsumables(Options& options, const Resources& resources) {
    Strings generic;
    Strings licences;
    for (const auto& [name, amount] : resources.consumables) {
        const bool isGeneric = name.starts_with(kGresPrefix);
        const std::string own = name.substr(isGeneric ? kGresPrefix.size() : 0);
        if (own.empty()) refuse("Resource", "\"{}\" names no resource", name);
        if (!isGeneric && countsGpus(split(own, ":").front()))
            refuse("Resource", "{} would be a licence on Slurm; ask for GPUs with Gpus, or --gpus", excerpt(name));
        checkedName(own, "Resource", isGeneric ? "._-:" : "._-@");
        if (amount == 0) continue;
        const std::optional<int64_t> shares = isGeneric ? nodesOf(resources) : 1;
        if (!shares)
            refuse("Resource", "{} is counted for each node, so give TotalResourceCount, or --nodes, too", name);
        (isGeneric ? generic : licences).push_back(fmt::format("{}:{}", own, divideRoundingUp(amount, *shares)));
    }
    options.add("licenses", join(licences, ","));
    return generic;
}

void addHostChoice(Options& options, const Launch& launch, const Resources& resources) {
    Strings features;
    for (const std::string& name : resources.nodeProperties)
        features.push_back(checkedName(name, "NodeProperty", kFeaturePunctuation));
    options.add("constraint", join(features, "&"));
    if (resources.diskPerHost) options.add("tmp", megabytesEach(*resources.diskPerHost));
    if (resources.exclusive.value_or(false)) options.addFlag("exclusive");
    if (resources.exclusive) options.keepFromDefaults({"--exclusive", "--oversubscribe"});

    if (!resources.namesHostsOrPlatform()) return;
    if (!launch.hosts) return options.add("exclude", "UNSUITABLE_HOSTS");  // only in a dry run
    if (mustNameItsNodes(launch)) addNodeList(options, resources);
    const auto exclude = [&](const std::vector<HostInfo>& hosts, const std::set<std::string>& candidates) {
        options.add("exclude",
                    join(unsuitableHosts(hosts, candidates, resources.architecture, resources.operatingSystem), ","));
    };
    // Where Slurm names no node, one that has never booted stands for them all.
    if (launch.hosts->empty()) return exclude(std::vector<HostInfo>(1), {});
    exclude(*launch.hosts, resources.candidateHosts);
}

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    Options options;
    options.add("job-name", adaptedName(request.name.empty() ? "gridgate" : request.name));
    options.add("comment",
                fmt::format("{}:{}:{}", kTagPrefix, launch.id, checkedName(launch.account.name, "UserName", "._-@$")));
    options.add("account", checkedName(request.project, "JobProject"));
    options.add("partition", checkedName(request.queue, "Queue", "._-+/:@,"));
    options.add("reservation", checkedName(request.reservation, "Reservation"));
    if (request.wallTime) {
        const int64_t minutes = std::chrono::ceil<std::chrono::minutes>(*request.wallTime).count();
        options.add("time", std::to_string(std::max<int64_t>(1, minutes)));  // 0 would mean no limit
    }
    if (launch.isArray()) options.add("array", fmt::format("1-{}", launch.tasks.size()));
    const int64_t cpusEach = request.cpusEach();
    Resources resources = request.resources;
    if (mustNameItsNodes(launch) && !resources.hostCount())
        resources.hosts = std::min(std::ssize(resources.candidateHosts), tasksOf(resources, cpusEach));
    addGrouping(options, launch, resources, cpusEach);
    addMemory(options, resources);
    Strings generic = addGpus(options, launch, resources);
    std::ranges::move(addConsumables(options, resources), std::back_inserter(generic));
    const std::vector<NativeOption> natives =
        resources.wantsGpus() ? besideGpus(launch.nativeOptions, generic) : launch.nativeOptions;
    options.add("gres", join(generic, ","));
    addHostChoice(options, launch, resources);

    options.add("chdir", checkedName(launch.paths.work(), "jobs_dir"));
    options.add("output", checkedName(launch.paths.log(), "jobs_dir"));
    options.add("error", launch.paths.log().native());
    options.add("open-mode", "append");
    options.addFlag(request.rerunnable ? "requeue" : "no-requeue");
    options.add("propagate", "NONE");
    // NONE would run the account's login scripts, and hide the job's variables from srun. ALL is only the few that
    // sbatch is run with, and the script drops those that are not Slurm's.
    options.add("export", "ALL");
    for (const NativeOption& option : natives) options.addNative(option);

    return wrapperScript(launch, settings,
                         {.directives = options.text() + unsetForJob({"LC_ALL", "TZ"}, settings),
                          .idVariable = "SLURM_JOB_ID",
                          .taskId = "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID",
                          .taskNumber = "$SLURM_ARRAY_TASK_ID",
                          .indexVariable = "SLURM_ARRAY_TASK_ID",
                          .arrayVariables = words("SLURM_ARRAY_JOB_ID SLURM_ARRAY_TASK_COUNT SLURM_ARRAY_TASK_MIN "
                                                  "SLURM_ARRAY_TASK_MAX SLURM_ARRAY_TASK_STEP"),
                          .nameVariable = "SLURM_JOB_NAME",
                          .folderVariables = {"SLURM_SUBMIT_DIR"},
                          .checksArchitecture = !resources.architecture.empty() && mayGetUnknownPlatform(launch)});
}

std::string tagIn(std::string_view comment, std::string_view owner) {
    const std::vector<std::string_view> parts = split(comment, ":");
    const bool ours = parts.size() == 3 && parts[0] == kTagPrefix && madeOf(parts[1], "_") && parts[2] == owner;
    return std::string(ours ? parts[1] : "");
}

bool isNodeProperty(std::string_view name) {
    return isCheckedName(name, kFeaturePunctuation);
}

}  // namespace gridgate::slurm
