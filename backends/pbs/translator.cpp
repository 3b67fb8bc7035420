#include "backends/pbs/translator.h"

#include "backends/pbs/job_file.h"
#include "backends/pbs/reservation_command.h"
#include "backends/shell.h"
#include "backends/wrapper/program.h"

namespace gridgate::pbs {
namespace {

// MemoryLimit is missing because PBS enforces memory only where the site has set that up. A reservation's GroupName is
// missing because PBS admits only those who are on the list of users as well.
Capabilities capabilitiesWith(const PbsSettings& settings) {
    using enum Feature;
    return {
        .name = "pbs",
        .jobFeatures =
            withWrapperLimits({CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUTime,
                               IndividualCPUCount, IndividualPhysicalMemory, TotalCPUTime, TotalCPUCount,
                               TotalPhysicalMemory, TotalResourceCount, Reservation, NodeProperties,
                               ConsumableResources, JobCategory, NativeSpecification, Gpus, GpuModel}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue, JobAction::Clear},
        .operatorActions = {JobAction::Suspend, JobAction::Resume, JobAction::Requeue, JobAction::Clear},
        .reservations = ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, CPUArchitecture,
                                                        OperatingSystem, ExclusiveExecution, UserName},
                                           .lead = std::chrono::ceil<Seconds>(settings.reservationLead),
                                           .isAQueue = true},
        .reportsTimeOuts = false,  // it does only with job history
        .needsHostList = true,
        .hasArrays = true,
        .holdsTasks = false,
        .groupsThreads = true,
        .suspendedKeepSlots = false,
        .closesHosts = true,
        .notesOnHosts = true,
        .gpus = {.countsByHost = true},
        .nativeNames = {.queue = "-q", .project = {settings.chargesProjects ? "-P" : "-A"}, .wallTime = {"walltime"}},
    };
}

}  // namespace

PbsTranslator::PbsTranslator(const Settings& settings)
    : settings_(settings), capabilities_(capabilitiesWith(settings.pbs)) {}

std::string PbsTranslator::jobScript(const Launch& launch) const {
    return jobFile(launch, settings_);
}

std::vector<ChangeCommand> PbsTranslator::changeCommands(const Alteration& alteration) const {
    return {changeCommand(alteration, settings_)};
}

// An order that is too large is not an Error, since a smaller one may be tried next.
std::string PbsTranslator::reservationText(const ReservationOrder& order) const {
    const std::optional<Strings> command = reservationCommand(order, settings_);
    return command ? "TZ=UTC " + shell::commandLine(*command) + "\n" : "# The suitable hosts have too few CPUs.\n";
}

}  // namespace gridgate::pbs
