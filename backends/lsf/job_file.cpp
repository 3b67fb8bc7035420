#include "backends/lsf/job_file.h"

#include "backends/command/directives.h"
#include "backends/lsf/options.h"
#include "backends/lsf/requirements.h"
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

}  // namespace

std::string jobFile(const Launch& launch, const Settings& settings) {
    const JobRequest& request = launch.request;
    const Resources& resources = request.resources;
    const std::optional<Seconds> cpuTime = inWholeMinutes(cpuTimeOf(resources));
    Options options;
    options.add("-J", adaptedName(request.name.empty() ? "gridgate" : request.name));  // or it would be the script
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
    options.add("-m", hostList(resources.candidateHosts));
    if (resources.exclusive.value_or(false)) options.addFlag("-x");

    options.add("-cwd", checkedName(launch.paths.work(), "jobs_dir"));
    options.add("-o", checkedName(launch.paths.log(), "jobs_dir"));
    options.addFlag(request.rerunnable ? "-r" : "-rn");
    for (const NativeOption& option : launch.nativeOptions) options.addNative(option);

    // A job inherits bsub's variables. It needs those that locate LSF, and not the others.
    return wrapperScript(launch, settings,
                         {.directives = options.text() + unsetForJob({"LC_ALL", "TZ", "LSB_NTRIES"}, settings),
                          .idVariable = "LSB_JOBID",
                          .mostCpuTime = cpuTime,
                          .sentToAll = "INT TERM USR2 XCPU",
                          .folderVariables = {"LS_SUBCWD", "LS_EXECCWD"}});
}

std::string tagIn(std::string_view description) {
    if (!description.starts_with(kTagPrefix)) return "";
    description.remove_prefix(kTagPrefix.size());
    return std::string(madeOf(description, "._-") ? description : "");
}

}  // namespace gridgate::lsf
