#include "backends/lsf/job_file.h"

#include "backends/command/directives.h"
#include "backends/gpus.h"
#include "backends/lsf/options.h"
#include "backends/lsf/requirements.h"
#include "backends/site_defaults.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::lsf {
namespace {

constexpr std::string_view kTagPrefix = "gridgate:";

// LSF takes no seconds, and 0 would mean no limit.
std::optional<Seconds> inWholeMinutes(const std::optional<Seconds>& limit) {
    if (!limit) return std::nullopt;
    return std::max(std::chrono::minutes(1), std::chrono::ceil<std::chrono::minutes>(*limit));
}

std::string hoursAndMinutes(const std::optional<Seconds>& limit) {
    using namespace std::chrono_literals;
    return limit ? fmt::format("{}:{:02}", *limit / 1h, *limit % 1h / 1min) : "";
}

// LSF counts CPU time only for the job as a whole.
std::optional<Seconds> cpuTimeOf(const Resources& resources) {
    if (!resources.cpuTimePerHost) return resources.cpuTime;
    const int64_t hosts = resources.hostCount().value_or(resources.totalCpus());
    const Seconds sum = std::min(*resources.cpuTimePerHost, kLongestDuration / hosts) * hosts;
    return std::min(resources.cpuTime.value_or(sum), sum);
}

// A plain number is for each host, except at a site that reserves resources for each task.
std::string gpuNumber(const Launch& launch, const LsfSettings& settings) {
    const Resources& resources = launch.request.resources;
    if (const std::optional<int64_t> each = gpusOnEachHost(launch, words(kPlacementOptions)))
        return fmt::format("num={}{}", *each, settings.memoryPer == MemoryScope::slot ? "/host" : "");
    if (!resources.countsCpus() || resources.gpus.value() % resources.totalCpus() != 0) refuseUncountedHosts("LSF");
    return fmt::format("num={}/task", resources.gpus.value() / resources.totalCpus());
}

// bsub takes only one -gpu, so the other terms of a native one, such as its mode, join the job's own. Gives the native
// options that are left.
std::vector<NativeOption> addGpus(Options& options, const Launch& launch, const LsfSettings& settings) {
    const Resources& resources = launch.request.resources;
    if (!resources.wantsGpus()) return launch.nativeOptions;
    Strings terms = {gpuNumber(launch, settings)};
    if (!resources.gpuModel.empty()) terms.push_back("gmodel=" + checkedName(resources.gpuModel, "GpuModel", "._-"));

    const auto nameIn = [](std::string_view term) { return split(term, "=").front(); };
    std::vector<NativeOption> others;
    for (const NativeOption& option : launch.nativeOptions) {
        Strings parts = words(option.text);
        std::erase(parts, "#BSUB");
        if (parts.size() != 2 || parts[0] != "-gpu") {
            others.push_back(option);
            continue;
        }
        std::erase(parts[1], '"');
        for (const std::string_view term : split(parts[1], ":")) {
            if (std::ranges::find(terms, nameIn(term), nameIn) != terms.end()) {
                giveWayToGpus(option, term);
            } else if (!term.empty() && term != "-") {
                terms.push_back(checkedName(std::string(term), option.element(), "._-/=,!"));
            }
        }
    }
    options.add("-gpu", join(terms, ":"));
    return others;
}

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    const Resources& resources = request.resources;
    const std::optional<Seconds> cpuTime = inWholeMinutes(cpuTimeOf(resources));
    Options options;
    const std::string name =
        adaptedName(request.name.empty() ? "gridgate" : request.name);  // or it would be the script
    options.add("-J", launch.isArray() ? fmt::format("{}[1-{}]", name, launch.tasks.size()) : name);
    options.add("-Jd", std::string(kTagPrefix) + launch.id);
    options.add("-P", checkedName(request.project, "JobProject"));
    options.add("-q", join(queuesIn(checkedName(request.queue, "Queue", "._-+/:@,")), " "));
    options.add("-U", checkedName(request.reservation, "Reservation", "._-#@"));
    options.add("-W", hoursAndMinutes(inWholeMinutes(request.wallTime)));
    options.add("-c", hoursAndMinutes(cpuTime));
    if (resources.cpus || resources.cpusPerHost || resources.hosts)
        options.add("-n", std::to_string(resources.totalCpus()));
    options.add("-R", requirementsOf(resources, launch.hosts, settings.lsf));
    options.add("-M", memoryLimitOf(request, settings.lsf));
    const std::vector<NativeOption> natives = addGpus(options, launch, settings.lsf);
    options.add("-m", hostList(resources.candidateHosts));
    if (resources.exclusive.value_or(false)) options.addFlag("-x");

    options.add("-cwd", checkedName(launch.paths.work(), "jobs_dir"));
    options.add("-o", checkedName(launch.paths.log(), "jobs_dir"));
    options.addFlag(request.rerunnable ? "-r" : "-rn");
    for (const NativeOption& option : natives) options.addNative(option);

    // A member that needs its true index is in an array only if that index is its number.
    const bool showsIndex = launch.isArray() || !mayBeSpread(launch, words(kPlacementOptions));
    // A job inherits bsub's variables. It needs those that locate LSF, and not the others.
    return wrapperScript(launch, settings,
                         {.directives = options.text() + unsetForJob({"LC_ALL", "TZ", "LSB_NTRIES"}, settings),
                          .idVariable = "LSB_JOBID",
                          .taskId = R"("${LSB_JOBID}[$LSB_JOBINDEX]")",
                          .taskNumber = "$LSB_JOBINDEX",
                          .mostCpuTime = cpuTime,
                          .sentToAll = "INT TERM USR2 XCPU",
                          .indexVariable = showsIndex ? "LSB_JOBINDEX" : "",
                          .arrayVariables = {"LSB_JOBINDEX_END", "LSB_JOBINDEX_STEP"},
                          .nameVariable = "LSB_JOBNAME",
                          .tasksShareId = true,
                          .folderVariables = {"LS_SUBCWD", "LS_EXECCWD"}});
}

std::string tagIn(std::string_view description) {
    if (!description.starts_with(kTagPrefix)) return "";
    description.remove_prefix(kTagPrefix.size());
    return std::string(madeOf(description, "._-") ? description : "");
}

}  // namespace gridgate::lsf
