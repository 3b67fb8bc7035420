#include "client/usage_record.h"

namespace gridgate::client {
namespace {

std::string_view statusOf(Outcome outcome) {
    if (outcome == Outcome::Succeeded) return "completed";
    return outcome == Outcome::Failed || outcome == Outcome::StagingFailed ? "failed" : "aborted";
}

// The schema takes no underscore, and no label of one character.
bool isDomainName(std::string_view name) {
    const auto isLabel = [](std::string_view label) {
        return label.size() >= 2 && madeOf(label, "-") && !label.starts_with('-') && !label.ends_with('-');
    };
    return name.size() <= 255 && std::ranges::all_of(split(name, "."), isLabel);
}

}  // namespace

void writeUsageRecord(xml::Writer& out, const JobUsage& usage, const std::string& machine) {
    out.open("JobUsageRecord");
    out.open("RecordIdentity")
        .attribute("urf:recordId", "gridgate:" + usage.activityId)
        .attribute("urf:createTime", formatTime(usage.endTime))
        .close();
    out.open("JobIdentity").leaf("GlobalJobId", usage.activityId).leafIfAny("LocalJobId", usage.jobId).close();
    out.open("UserIdentity").leaf("LocalUserId", usage.ownerName).leaf("GlobalUserName", usage.identity).close();
    out.leafIfAny("JobName", usage.jobName);
    out.open("Status").attribute("urf:description", nameOf(usage.outcome)).text(statusOf(usage.outcome)).close();
    if (usage.requestedMemory > Bytes{}) {
        out.open("Memory")
            .attribute("urf:description", "requested")
            .attribute("urf:storageUnit", "B")
            .text(std::to_string(usage.requestedMemory->count))
            .close();
    }
    out.open("TimeDuration")
        .attribute("urf:type", "AllocatedCpuTime")
        .text(xsdDuration(usage.allocatedCpuTime))
        .close();
    out.open("TimeInstant").attribute("urf:type", "SubmissionTime").text(formatTime(usage.submissionTime)).close();
    out.leaf("WallDuration", xsdDuration(usage.wallTime));
    if (usage.cpuTime) out.leaf("CpuDuration", xsdDuration(*usage.cpuTime));
    if (!usage.executionHosts.empty()) out.leaf("NodeCount", std::to_string(usage.executionHosts.size()));
    out.leaf("Processors", std::to_string(usage.cpuCount)).leaf("EndTime", formatTime(usage.endTime));
    if (usage.startTime) out.leaf("StartTime", formatTime(*usage.startTime));
    if (isDomainName(machine)) out.leaf("MachineName", machine);
    out.leafIfAny("Queue", usage.queueName).leafIfAny("ProjectName", usage.project);
    for (const std::string& host : usage.executionHosts) {
        if (isDomainName(host)) out.leaf("Host", host);
    }
    for (const auto& [name, text] : {std::pair("Vo", &usage.vo), {"Fqan", &usage.fqan}}) {
        if (!text->empty()) out.open("Resource").attribute("urf:description", name).text(*text).close();
    }
    if (usage.exitCode)
        out.open("Resource").attribute("urf:description", "ExitCode").text(std::to_string(*usage.exitCode)).close();
    // The format has no element for GPUs.
    if (usage.gpuCount)
        out.open("Resource").attribute("urf:description", "GpuCount").text(std::to_string(*usage.gpuCount)).close();
    if (!usage.gpuModel.empty())
        out.open("Resource").attribute("urf:description", "GpuModel").text(usage.gpuModel).close();
    out.close();
}

}  // namespace gridgate::client
