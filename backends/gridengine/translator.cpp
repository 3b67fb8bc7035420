#include "backends/gridengine/translator.h"

#include "backends/gridengine/job_file.h"
#include "backends/gridengine/reservation_command.h"
#include "backends/shell.h"
#include "backends/wrapper/program.h"

namespace gridgate::gridengine {
namespace {

// MemoryLimit would be h_rss, which Linux ignores. A reservation's access list takes usersets, not Unix groups.
Capabilities capabilitiesWith(const GridEngineSettings& settings) {
    using enum Feature;
    return {
        .name = "gridengine",
        .jobFeatures =
            withWrapperLimits({CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUTime,
                               IndividualCPUCount, IndividualPhysicalMemory, TotalCPUTime, TotalCPUCount,
                               TotalPhysicalMemory, TotalResourceCount, Reservation, NodeProperties,
                               ConsumableResources, JobCategory, NativeSpecification, Gpus, GpuModel}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue, JobAction::Clear},
        .reservations = ReservationAbility{.features = {CandidateHosts, IndividualPhysicalMemory, IndividualSwapMemory,
                                                        CPUArchitecture, OperatingSystem, ExclusiveExecution, UserName},
                                           .lead = Seconds(2),
                                           .overrun = Seconds(61),  // the usual duration_offset
                                           .takesQueue = true},
        .hasArrays = true,
        .closesHosts = true,
        .takesQueueLists = true,
        .spreadTasksNeedIndex = true,  // qrsh -inherit, with which MPI reaches the other hosts, goes by SGE_TASK_ID
        .gpus = {.countsByHost = true, .mayHideGpus = true},  // a queue may have the consumable in place of a host
        .nativeNames = {.queue = "-q",
                        .project = {"-P"},
                        .memory = {settings.memoryResource},
                        .wallTime = {"h_rt"},
                        .placement = {"-pe"},
                        .megabytesPerCpu = "-l " + settings.memoryResource + "={}M"},
    };
}

}  // namespace

GridEngineTranslator::GridEngineTranslator(const Settings& settings)
    : settings_(settings), zone_(settings.timezone), capabilities_(capabilitiesWith(settings.gridEngine)) {}

std::string GridEngineTranslator::jobScript(const Launch& launch) const {
    return jobFile(launch, settings_);
}

std::string GridEngineTranslator::reservationText(const ReservationOrder& order) const {
    const ReservationCommand command = reservationCommand(order, settings_, zone_);
    return (command.inUtc ? "TZ=UTC " : "") + shell::commandLine(command.arguments) + "\n";
}

}  // namespace gridgate::gridengine
