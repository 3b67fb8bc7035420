// The parts of a request that not every scheduler can honour, named as their JSDL or ARDL elements are.
#pragma once

#include <set>

#include "model/names.h"

namespace gridgate {

GRIDGATE_NAMED_ENUM(Feature, CandidateHosts, ExclusiveExecution, OperatingSystem, CPUArchitecture, IndividualCPUTime,
                    IndividualCPUCount, IndividualPhysicalMemory, IndividualDiskSpace, TotalCPUTime, TotalCPUCount,
                    TotalPhysicalMemory, TotalResourceCount, FileSizeLimit, CoreDumpLimit, DataSegmentLimit,
                    LockedMemoryLimit, MemoryLimit, OpenDescriptorsLimit, StackSizeLimit, CPUTimeLimit,
                    ProcessCountLimit, VirtualMemoryLimit, Reservation, NodeProperties, ConsumableResources,
                    JobCategory, NativeSpecification, IndividualSwapMemory, UserName, GroupName, Gpus, GpuModel, Qos)

using Features = std::set<Feature>;

// The features that are paired with true.
inline Features thoseUsed(std::initializer_list<std::pair<Feature, bool>> uses) {
    Features used;
    for (const auto& [feature, isUsed] : uses) {
        if (isUsed) used.insert(feature);
    }
    return used;
}

}  // namespace gridgate
