#include "backends/slurm/translator.h"

#include "backends/shell.h"
#include "backends/slurm/job_file.h"
#include "backends/slurm/options.h"
#include "backends/slurm/reservation_command.h"
#include "backends/wrapper/program.h"

namespace gridgate::slurm {

// MemoryLimit is missing because Slurm enforces memory only where the site has set that up.
const Capabilities& SlurmTranslator::capabilities() const {
    using enum Feature;
    static const Capabilities capabilities = {
        .name = "slurm",
        .jobFeatures = withWrapperLimits(
            {CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUCount,
             IndividualPhysicalMemory, IndividualDiskSpace, TotalCPUCount, TotalPhysicalMemory, TotalResourceCount,
             Reservation, NodeProperties, ConsumableResources, JobCategory, NativeSpecification, Gpus, GpuModel, Qos}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue, JobAction::Clear},
        .operatorActions = {JobAction::Suspend, JobAction::Resume},
        .reservations = ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, CPUArchitecture,
                                                        OperatingSystem, ExclusiveExecution, UserName, GroupName},
                                           .wholeHosts = WholeHosts::IfChosen,
                                           .pinsCpus = true,
                                           .takesQueue = true,
                                           .canRemake = true},
        .needsHostList = true,
        .hasArrays = true,
        .groupsThreads = true,
        .suspendedKeepSlots = false,
        .closesHosts = true,
        .notesOnHosts = true,
        .takesQueueLists = true,
        .nativeNames = {.queue = "--partition",
                        .project = {"--account"},
                        .memory = words(kMemoryOptions),
                        .wallTime = {"--time"},
                        .placement = words(std::string(kSpreadingOptions) + " --cpus-per-task --cpus-per-gpu"),
                        .qos = "--qos={}",
                        .megabytesPerCpu = "--mem-per-cpu={}M"},
    };
    return capabilities;
}

std::string SlurmTranslator::jobScript(const Launch& launch) const {
    return jobFile(launch, settings_);
}

std::vector<ChangeCommand> SlurmTranslator::changeCommands(const Alteration& alteration) const {
    return {changeCommand(alteration)};
}

std::string SlurmTranslator::reservationText(const ReservationOrder& order) const {
    return "TZ=UTC " + shell::commandLine(reservationCommand(order, settings_)) + "\n";
}

}  // namespace gridgate::slurm
