#include "backends/loadleveler/translator.h"

#include <fmt/core.h>

#include "backends/loadleveler/job_file.h"
#include "backends/loadleveler/keywords.h"
#include "backends/loadleveler/reservation_command.h"
#include "backends/shell.h"
#include "backends/wrapper/program.h"

namespace gridgate::loadleveler {
namespace {

Capabilities capabilitiesWith(const LoadLevelerSettings& settings) {
    using enum Feature;
    return {
        .name = "loadleveler",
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
                                          GpuModel}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue},
        .operatorActions = {JobAction::Suspend, JobAction::Resume, JobAction::Requeue},
        .reservations =
            ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, IndividualSwapMemory,
                                            CPUArchitecture, OperatingSystem, ExclusiveExecution, UserName, GroupName},
                               .step = std::chrono::minutes(1),
                               .lead = std::chrono::ceil<Seconds>(settings.reservationLead),
                               .wholeHosts = WholeHosts::Always,
                               .takesQueue = true},
        .reportsTimeOuts = false,
        .suspendedKeepSlots = false,
        .timesJobsInMinutes = true,
        .closesHosts = true,
        .gpus = {.countsByHost = true},
        .nativeNames = {.queue = "class",
                        .project = {"account_no"},
                        .memory = {"resources", "node_resources"},
                        .wallTime = {"wall_clock_limit"},
                        .placement = words(kPlacementKeywords)},
    };
}

}  // namespace

LoadLevelerTranslator::LoadLevelerTranslator(const Settings& settings)
    : settings_(settings), zone_(settings.timezone), capabilities_(capabilitiesWith(settings.loadLeveler)) {}

std::string LoadLevelerTranslator::jobScript(const Launch& launch) const {
    return jobFile(launch, settings_);
}

std::vector<ChangeCommand> LoadLevelerTranslator::changeCommands(const Alteration& alteration) const {
    return {changeCommand(alteration, settings_, zone_)};
}

std::string LoadLevelerTranslator::reservationText(const ReservationOrder& order) const {
    constexpr const char* kNeedsPath = "needs.cmd";
    const ReservationCommand command = reservationCommand(order, settings_, zone_, kNeedsPath);
    const std::string line = (command.inUtc ? "TZ=UTC " : "") + shell::commandLine(command.arguments) + "\n";
    return command.needsFile.empty() ? line : fmt::format("{}\n# {}:\n{}", line, kNeedsPath, command.needsFile);
}

}  // namespace gridgate::loadleveler
