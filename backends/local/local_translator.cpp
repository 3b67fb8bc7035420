#include "backends/local/local_translator.h"

#include "backends/gpus.h"
#include "backends/local/gpu_pool.h"
#include "backends/wrapper/program.h"
#include "backends/wrapper/script.h"
#include "model/architecture.h"
#include "model/error.h"
#include "system/machine.h"

namespace gridgate::local {

LocalTranslator::LocalTranslator(const Settings& settings)
    : settings_(settings),
      host_(describeMachine()),
      capacity_{settings.local.cpus.value_or(host_.cpuCount.value()),
                settings.local.memory.value_or(host_.totalMemory.value())} {}

const Capabilities& LocalTranslator::capabilities() const {
    using enum Feature;
    static const Capabilities capabilities{
        .name = "local",
        .jobFeatures =
            withWrapperLimits({CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUTime,
                               IndividualCPUCount, IndividualPhysicalMemory, TotalCPUTime, TotalCPUCount,
                               TotalPhysicalMemory, TotalResourceCount, MemoryLimit, Reservation, Gpus, GpuModel}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue},
        .reservations = ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, CPUArchitecture,
                                                        OperatingSystem, ExclusiveExecution, UserName, GroupName},
                                           .booksMemory = true},
        .isEmbedded = true,
        .groupsThreads = true,
        .spansHosts = false,
    };
    return capabilities;
}

void LocalTranslator::checkPlatform(const std::set<std::string>& hosts, const std::string& architecture,
                                    const std::string& operatingSystem) const {
    const auto isThisHost = [&](const std::string& name) {
        return name == "localhost" || equalIgnoringCase(name, host_.hostName);
    };
    if (!hosts.empty() && std::ranges::none_of(hosts, isThisHost)) {
        refuse("CandidateHosts", "does not include {}, the only host here", host_.hostName);
    }
    if (!architecture.empty() && !isArchitecture(host_.cpuArch, architecture)) {
        refuse("CPUArchitecture", "is {}, but this machine is {}", excerpt(architecture), host_.cpuArch);
    }
    if (!operatingSystem.empty() && operatingSystem != host_.osName) {
        refuse("OperatingSystem", "is {}, but this machine runs {}", excerpt(operatingSystem), host_.osName);
    }
}

Room LocalTranslator::needOf(const JobRequest& request) const {
    const Resources& resources = request.resources;
    checkPlatform(resources.candidateHosts, resources.architecture, resources.operatingSystem);
    if (resources.hostCount() > 1) {
        refuse(resources.hosts ? "TotalResourceCount" : "IndividualCPUCount", "needs {} hosts, but there is only one",
               *resources.hostCount());
    }
    Room need{resources.totalCpus()};
    if (need.cpus > capacity_.cpus) {
        refuse(resources.cpus ? "TotalCPUCount" : "IndividualCPUCount", "is {}, but this machine has {} (local.cpus)",
               need.cpus, capacity_.cpus);
    }
    for (const auto& [element, size] : {std::pair("TotalPhysicalMemory", resources.memory),
                                        std::pair("IndividualPhysicalMemory", resources.memoryPerHost)}) {
        if (size) need.memory = std::max(need.memory, size->least());
        if (need.memory > capacity_.memory) {
            refuse(element, "is {}, but this machine has {} (local.memory)", readable(need.memory),
                   readable(capacity_.memory));
        }
    }
    if (resources.exclusive.value_or(false)) need.cpus = capacity_.cpus;
    return need;
}

void LocalTranslator::checkGpus(const Resources& resources) const {
    const int64_t wanted = resources.gpus.value_or(resources.gpusPerHost.value_or(0));
    const GpuPool pool(settings_.local.gpus, {});
    if (wanted <= pool.total(resources.gpuModel)) return;
    std::map<std::string, int64_t> counts;
    for (const GpuUse& gpus : pool.use()) counts[gpus.model] = gpus.total.value_or(0);
    const bool lacksModel = !counts.empty() && pool.total(resources.gpuModel) == 0;
    refuse(lacksModel              ? "GpuModel"
           : resources.gpusPerHost ? "GpusPerHost"
                                   : "Gpus",
           "asks for {}, but this machine has {} (local.gpus)", countedGpus(wanted, resources.gpuModel),
           counts.empty() ? "none" : listOfModels(counts));
}

Room LocalTranslator::needOf(const ReservationOrder& order) const {
    const ReservationRequest& request = order.request;
    checkPlatform(request.hosts, request.architecture, request.operatingSystem);
    if (!order.slots && request.hosts.size() > 1) {
        refuse("CandidateHosts", "asks for {} hosts, but there is only one", request.hosts.size());
    }
    Room need{order.slots.value_or(capacity_.cpus), request.memoryPerHost.value_or(MinimumSize{}).least()};
    if (request.exclusive.value_or(false)) need.cpus = std::max(need.cpus, capacity_.cpus);
    return need;
}

std::string LocalTranslator::jobScript(const Launch& launch) const {
    const Room need = needOf(launch.request);
    const std::optional<Seconds>& wallTime = launch.request.wallTime;
    std::string summary = fmt::format("# CPUs: {}, memory: {}, wall time: {}\n", need.cpus,
                                      need.memory.count > 0 ? readable(need.memory) : "not reserved",
                                      wallTime ? readable(*wallTime) : "no limit");
    // A translation with no service and no settings is not about this machine's GPUs.
    const Resources& resources = launch.request.resources;
    if (launch.hosts || !settings_.local.gpus.empty()) checkGpus(resources);
    if (resources.wantsGpus()) {
        const int64_t count = resources.gpus.value_or(resources.gpusPerHost.value_or(1));
        summary += fmt::format("# {}\n", oneLine(countedGpus(count, resources.gpuModel)));
    }
    // The runner passes on only gridgate's own variables. In PCI order, CUDA numbers the GPUs as nvidia-smi does.
    if (resources.wantsGpus() || !settings_.local.gpus.empty())
        summary +=
            fmt::format("export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=\"${{{}:-}}\"\n", kGpusVariable);
    return wrapperScript(launch, settings_, {.directives = summary, .idVariable = kIdVariable, .sentToAll = "TERM"});
}

std::string LocalTranslator::reservationText(const ReservationOrder& order) const {
    const Room need = needOf(order);
    return fmt::format("# No command: the local backend books {} from {} to {}. Slots: {}, memory: {}\n",
                       host_.hostName, formatTime(order.window.start), formatTime(order.window.end), need.cpus,
                       need.memory.count > 0 ? readable(need.memory) : "not reserved");
}

}  // namespace gridgate::local
