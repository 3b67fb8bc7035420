#include "backends/htcondor/job_file.h"

#include "backends/command/directives.h"
#include "backends/htcondor/platform_names.h"
#include "backends/htcondor/states.h"
#include "backends/htcondor/submit_commands.h"
#include "model/error.h"

namespace gridgate::htcondor {
namespace {

std::string literal(const std::string& name, std::string_view element) {
    return name.empty() ? "" : '"' + checkedName(name, element) + '"';
}

const std::string& attributeName(const std::string& name, std::string_view element) {
    if (!madeOf(name, "_") || std::isalpha(name.front()) == 0) {
        refuse(element, "\"{}\" must be a ClassAd attribute's name: a letter, then letters, digits or _",
               excerpt(name));
    }
    return name;
}

std::string anyOf(const Strings& terms) {
    return "(" + join(terms, " || ") + ")";
}

std::string oneOf(std::string_view attribute, Strings values) {
    for (std::string& value : values) value = fmt::format("TARGET.{} == \"{}\"", attribute, value);
    return anyOf(values);
}

Strings requirementsOf(const JobRequest& request) {
    const Resources& resources = request.resources;
    Strings terms;
    // HTCondor has no other way to say that an evicted job is not to be started again.
    if (!request.rerunnable) terms.emplace_back("(MY.NumJobStarts == 0)");
    Strings hosts;
    for (const std::string& host : resources.candidateHosts) {
        const char* name = contains(host, ".") ? "TARGET.Machine" : R"(split(TARGET.Machine, ".")[0])";
        hosts.push_back(fmt::format("{} == \"{}\"", name, checkedName(host, "HostName", "._-")));
    }
    if (!hosts.empty()) terms.push_back(anyOf(hosts));
    if (!resources.architecture.empty()) terms.push_back(oneOf("Arch", archValues(resources.architecture)));
    if (!resources.operatingSystem.empty()) terms.push_back(oneOf("OpSys", opSysValues(resources.operatingSystem)));
    for (const std::string& property : resources.nodeProperties) {
        terms.push_back(fmt::format("(TARGET.{} =?= true)", attributeName(property, "NodeProperty")));
    }
    if (resources.exclusive.value_or(false)) {
        terms.push_back(fmt::format("(TARGET.TotalCpus >= {})", resources.totalCpus()));
    }
    return terms;
}

// A device's name is long, such as "NVIDIA A100-SXM4-40GB", so one word of it will do. Neither test minds letter case.
void addGpus(SubmitCommands& commands, const Resources& resources) {
    if (!resources.wantsGpus()) return;
    commands.add("request_gpus", std::to_string(resources.gpus.value_or(resources.gpusPerHost.value_or(1))));
    if (resources.gpuModel.empty()) return;
    commands.add("require_gpus", fmt::format(R"(DeviceName == "{0}" || stringListIMember("{0}", DeviceName, " -"))",
                                             checkedName(resources.gpuModel, "GpuModel", " ._-+/")));
}

void addRequests(SubmitCommands& commands, const Resources& resources) {
    if (resources.hostCount() > 1) {
        refuse(resources.hosts ? "TotalResourceCount" : "IndividualCPUCount",
               "needs {} hosts, but an HTCondor job runs on one", *resources.hostCount());
    }
    commands.add("request_cpus",
                 resources.exclusive.value_or(false) ? "int(TARGET.TotalCpus)" : std::to_string(resources.totalCpus()));
    const Bytes memory = std::max(resources.memory.value_or(MinimumSize{}).least(),
                                  resources.memoryPerHost.value_or(MinimumSize{}).least());
    if (memory.count > 0) commands.add("request_memory", fmt::format("{}M", memory.in(kMiB)));
    const Bytes disk = resources.diskPerHost.value_or(MinimumSize{}).least();
    if (disk.count > 0) commands.add("request_disk", fmt::format("{}K", disk.in(kKiB)));

    for (const auto& [name, amount] : resources.consumables) {
        const std::string command = "request_" + attributeName(name, "Resource");
        if (isAmong(lowerCase(name), Strings{"cpu", "cpus", "memory", "disk"}) || commands.has(command)) {
            refuse("Resource", "{} is given twice, or has a JSDL element of its own", name);
        }
        if (amount > 0) commands.add(command, std::to_string(amount));
    }
}

struct UsageLimit {
    std::string exceeded;
    int64_t subCode;
    std::string reason;
};

std::vector<UsageLimit> usageLimitsOf(const JobRequest& request) {
    std::vector<UsageLimit> limits;
    const Resources& resources = request.resources;
    if (resources.cpuTime || resources.cpuTimePerHost) {
        const Seconds most =
            std::min(resources.cpuTime.value_or(Seconds::max()), resources.cpuTimePerHost.value_or(Seconds::max()));
        limits.push_back({fmt::format("(RemoteUserCpu + RemoteSysCpu > {}) =?= true", most.count()), kCpuTimeHold,
                          "it reached its CPU time limit of " + readable(most)});
    }
    if (const auto found = request.program.limits.find(Feature::MemoryLimit); found != request.program.limits.end()) {
        const Bytes most{found->second};
        limits.push_back({fmt::format("(ResidentSetSize > {}) =?= true", most.in(kKiB)), kMemoryHold,
                          "it went over its MemoryLimit of " + readable(most)});
    }
    return limits;
}

void addLimits(SubmitCommands& commands, const JobRequest& request) {
    // Not allowed_execute_duration, which version 23 ignores for a job that starts in the same second as its shadow.
    if (request.wallTime) commands.add("allowed_job_duration", std::to_string(request.wallTime->count()));
    Strings conditions;
    std::string subCode;
    std::string reason;
    for (const UsageLimit& limit : usageLimitsOf(request)) {
        const auto choose = [&](const std::string& value, const std::string& otherwise) {
            return otherwise.empty() ? value : fmt::format("ifThenElse({}, {}, {})", limit.exceeded, value, otherwise);
        };
        conditions.push_back(limit.exceeded);
        subCode = choose(std::to_string(limit.subCode), subCode);
        reason = choose('"' + limit.reason + '"', reason);
    }
    if (conditions.empty()) return;
    commands.add("periodic_hold", "JobStatus == 2 && " + anyOf(conditions));
    commands.add("periodic_hold_subcode", subCode);
    commands.add("periodic_hold_reason", reason);
}

// The shell is the executable, so that the script needs no permission to be run, and jobs_dir may be mounted noexec.
void addWrapper(SubmitCommands& commands, const JobPaths& paths) {
    commands.add("universe", "vanilla");
    commands.add("executable", "/bin/sh");
    commands.add("arguments", checkedName(paths.script(), "jobs_dir"));
    commands.add("environment", fmt::format("\"{}=$(ClusterId).$(ProcId)\"", kIdVariable));
    commands.add("getenv", "false");
    commands.add("initialdir", paths.work());
    commands.add("output", paths.log());
    commands.add("error", paths.log());
    commands.add("should_transfer_files", "NO");
    commands.add("transfer_executable", "false");
    commands.add("notification", "never");
}

}  // namespace

std::string submitDescription(const Launch& launch) {
    const JobRequest& request = launch.request;
    SubmitCommands commands;
    addWrapper(commands, launch.paths);
    commands.add("MY.GridgateId", '"' + launch.id + '"');
    commands.add("MY.GridgateQueue", literal(request.queue, "Queue"));
    commands.add("MY.GridgateRerunnable", request.rerunnable ? "true" : "false");
    commands.add("batch_name", adaptedName(request.name));
    commands.add("description", descriptiveValue(request.description));
    commands.add("accounting_group", checkedName(request.project, "JobProject", "._-"));
    addRequests(commands, request.resources);
    addGpus(commands, request.resources);
    addLimits(commands, request);
    for (const NativeOption& option : launch.nativeOptions) commands.addNative(option);

    Strings requirements = requirementsOf(request);
    if (commands.has(kNativeRequirements)) requirements.emplace_back(kNativeRequirements);
    commands.add("requirements", join(requirements, " && "));
    return commands.text() + (launch.tasks.empty() ? "queue\n" : fmt::format("queue {}\n", launch.tasks.size()));
}

}  // namespace gridgate::htcondor
