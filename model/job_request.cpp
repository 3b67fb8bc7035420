#include "model/job_request.h"

namespace gridgate {

int64_t Resources::totalCpus() const {
    return cpus.value_or(cpusPerHost.value_or(1) * hosts.value_or(1));
}

std::optional<int64_t> Resources::hostCount() const {
    if (hosts || !cpusPerHost) return hosts;
    return totalCpus() / *cpusPerHost;
}

Strings queuesIn(std::string_view list) {
    Strings names;
    for (const std::string_view name : split(list, ",")) {
        if (!trim(name).empty()) names.emplace_back(trim(name));
    }
    return names;
}

std::string firstQueueIn(std::string_view list) {
    const Strings names = queuesIn(list);
    return names.empty() ? "" : names.front();
}

Labels labelsOf(const JobRequest& request) {
    Labels labels = request.labels;
    for (const std::string& annotation : request.annotations) {
        const auto [name, value] = WrittenLabel::from(annotation);
        if (labels.size() < kMostLabels && isLabelName(name) && value.value_or("").size() <= kLongestLabelValue)
            labels.emplace(name, value.value_or(""));
    }
    return labels;
}

Features featuresOf(const JobRequest& request) {
    const Resources& resources = request.resources;
    Features used = thoseUsed({
        {Feature::CandidateHosts, !resources.candidateHosts.empty()},
        {Feature::ExclusiveExecution, resources.exclusive.value_or(false)},
        {Feature::OperatingSystem, !resources.operatingSystem.empty()},
        {Feature::CPUArchitecture, !resources.architecture.empty()},
        {Feature::IndividualCPUTime, resources.cpuTimePerHost.has_value()},
        {Feature::IndividualCPUCount, resources.cpusPerHost.has_value()},
        {Feature::IndividualPhysicalMemory, resources.memoryPerHost.has_value()},
        {Feature::IndividualDiskSpace, resources.diskPerHost.has_value()},
        {Feature::TotalCPUTime, resources.cpuTime.has_value()},
        {Feature::TotalCPUCount, resources.cpus.has_value()},
        {Feature::TotalPhysicalMemory, resources.memory.has_value()},
        {Feature::TotalResourceCount, resources.hosts.has_value()},
        {Feature::NodeProperties, !resources.nodeProperties.empty()},
        {Feature::ConsumableResources, !resources.consumables.empty()},
        {Feature::Gpus, resources.wantsGpus()},
        {Feature::GpuModel, !resources.gpuModel.empty()},
        {Feature::Qos, !request.qos.empty()},
        {Feature::Reservation, !request.reservation.empty() || request.startTime},
        {Feature::JobCategory, !request.category.empty()},
        {Feature::NativeSpecification, !request.nativeSpecification.empty()},
    });
    for (const auto& [limit, value] : request.program.limits) used.insert(limit);
    return used;
}

bool askTheSame(const JobRequest& left, const JobRequest& right) {
    const auto asked = [](const JobRequest& request) {
        return std::tie(request.project, request.program.limits, request.spmd, request.resources, request.queue,
                        request.reservation, request.wallTime, request.rerunnable, request.category,
                        request.nativeSpecification, request.qos);
    };
    return asked(left) == asked(right);
}

}  // namespace gridgate
