#include "model/reservation_request.h"

namespace gridgate {

Features featuresOf(const ReservationRequest& request) {
    return thoseUsed({
        {Feature::CandidateHosts, !request.hosts.empty()},
        {Feature::IndividualPhysicalMemory, request.memoryPerHost.has_value()},
        {Feature::IndividualSwapMemory, request.swapPerHost.has_value()},
        {Feature::CPUArchitecture, !request.architecture.empty()},
        {Feature::OperatingSystem, !request.operatingSystem.empty()},
        {Feature::ExclusiveExecution, request.exclusive.value_or(false)},
        {Feature::UserName, !request.users.empty()},
        {Feature::GroupName, !request.groups.empty()},
    });
}

}  // namespace gridgate
