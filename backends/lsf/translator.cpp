#include "backends/lsf/translator.h"

#include "backends/lsf/job_file.h"
#include "backends/lsf/options.h"
#include "backends/lsf/reservation_command.h"
#include "backends/shell.h"
#include "backends/wrapper/program.h"

namespace gridgate::lsf {

LsfTranslator::LsfTranslator(const Settings& settings) : settings_(settings), zone_(settings.timezone) {}

const Capabilities& LsfTranslator::capabilities() const {
    using enum Feature;
    static const Capabilities capabilities = {
        .name = "lsf",
        .jobFeatures = withWrapperLimits({CandidateHosts,
                                          ExclusiveExecution,
                                          OperatingSystem,
                                          CPUArchitecture,
                                          IndividualCPUTime,
                                          IndividualCPUCount,
                                          IndividualPhysicalMemory,
                                          IndividualDiskSpace,
                                          TotalCPUTime,
                                          TotalCPUCount,
                                          TotalPhysicalMemory,
                                          TotalResourceCount,
                                          MemoryLimit,
                                          Reservation,
                                          NodeProperties,
                                          ConsumableResources,
                                          JobCategory,
                                          NativeSpecification,
                                          Gpus,
                                          GpuModel,
                                          Qos}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue, JobAction::Clear},
        .reservations =
            ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, IndividualSwapMemory,
                                            CPUArchitecture, OperatingSystem, ExclusiveExecution, UserName, GroupName},
                               .step = std::chrono::minutes(1),
                               .lead = Seconds(10),
                               .period = kReservationPeriod,
                               .shortest = kReservationPeriod},
        .needsHostList = true,
        .hasArrays = true,
        .timesJobsInMinutes = true,
        .closesHosts = true,
        .notesOnHosts = true,
        .takesQueueLists = true,
        .spreadTasksNeedIndex = true,  // blaunch finds the job by it
        .gpus = {.countsByHost = true, .mayHideGpus = true},
        .nativeNames = {.queue = "-q",
                        .project = {"-P"},
                        .memory = {"-M", "mem"},
                        .wallTime = {"-W"},
                        .placement = words(kPlacementOptions),
                        .qos = "-sla {}",
                        .megabytesPerCpu = "-R \"rusage[mem={}MB/task]\""},
    };
    return capabilities;
}

std::string LsfTranslator::jobScript(const Launch& launch) const {
    return jobFile(launch, settings_);
}

std::vector<ChangeCommand> LsfTranslator::changeCommands(const Alteration& alteration) const {
    return lsf::changeCommands(alteration, settings_.lsf, zone_);
}

std::string LsfTranslator::reservationText(const ReservationOrder& order) const {
    return shell::commandLine(reservationCommand(order, settings_.lsf, zone_)) + "\n";
}

}  // namespace gridgate::lsf
