#include "backends/htcondor/translator.h"

#include "backends/htcondor/job_file.h"
#include "backends/wrapper/program.h"
#include "backends/wrapper/script.h"
#include "model/error.h"

namespace gridgate::htcondor {

const Capabilities& HtCondorTranslator::capabilities() const {
    using enum Feature;
    static const Capabilities capabilities{
        .name = "htcondor",
        .jobFeatures =
            withWrapperLimits({CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUTime,
                               IndividualCPUCount, IndividualPhysicalMemory, IndividualDiskSpace, TotalCPUTime,
                               TotalCPUCount, TotalPhysicalMemory, TotalResourceCount, MemoryLimit, NodeProperties,
                               ConsumableResources, JobCategory, NativeSpecification, Gpus, GpuModel}),
        .actions = {JobAction::Cancel, JobAction::Hold, JobAction::Release, JobAction::Suspend, JobAction::Resume,
                    JobAction::Requeue, JobAction::Clear},
        .hasArrays = true,
        .groupsThreads = true,
        .spansHosts = false,
        .gpus = {.takesAWordOfTheModel = true},
        .nativeNames = {.project = {"accounting_group"}, .memory = {"request_memory"}},
    };
    return capabilities;
}

std::string HtCondorTranslator::jobScript(const Launch& launch) const {
    return wrapperScript(launch, settings_,
                         {.idVariable = kIdVariable,
                          .taskId = fmt::format("${}", kIdVariable),
                          .taskNumber = fmt::format("$((${{{}#*.}} + 1))", kIdVariable),
                          .folderVariables = {"_CONDOR_JOB_IWD"}});
}

std::string HtCondorTranslator::jobDescription(const Launch& launch) const {
    return submitDescription(launch);
}

std::string HtCondorTranslator::reservationText(const ReservationOrder& /*order*/) const {
    refuse("ReservationDefinition", "is not supported: {}", kNoReservations);
}

}  // namespace gridgate::htcondor
