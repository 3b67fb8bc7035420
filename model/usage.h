// What a finished job used. It is stored when the job ends, and is kept when the job is removed.
#pragma once

#include "model/info.h"

namespace gridgate {

struct JobUsage {
    std::string activityId;
    std::string jobId;
    std::string jobName;
    std::string identity;
    std::string ownerName;
    std::string project;
    std::string queueName;
    Outcome outcome = Outcome::Lost;
    std::optional<int64_t> exitCode;
    Time submissionTime{};
    std::optional<Time> startTime;  // of its last run
    Time endTime{};
    Seconds wallTime{};  // of all its runs
    int64_t cpuCount = 1;
    Seconds allocatedCpuTime{};      // the product of those two
    std::optional<Seconds> cpuTime;  // what it really used
    std::optional<Bytes> requestedMemory;
    Strings executionHosts;
    std::optional<int64_t> gpuCount;
    std::string gpuModel;  // if it asked for one
    std::string vo;
    std::string fqan;

    static void members(auto& self, auto&& visit) {
        visit("ActivityID", self.activityId);
        visit("JobID", self.jobId);
        visit("JobName", self.jobName);
        visit("Identity", self.identity);
        visit("OwnerName", self.ownerName);
        visit("Project", self.project);
        visit("QueueName", self.queueName);
        visit("Outcome", self.outcome);
        visit("ExitCode", self.exitCode);
        visit("SubmissionTime", self.submissionTime);
        visit("StartTime", self.startTime);
        visit("EndTime", self.endTime);
        visit("WallTime", self.wallTime);
        visit("CpuCount", self.cpuCount);
        visit("AllocatedCpuTime", self.allocatedCpuTime);
        visit("CpuTime", self.cpuTime);
        visit("RequestedMemory", self.requestedMemory);
        visit("ExecutionHosts", self.executionHosts);
        visit("GpuCount", self.gpuCount);
        visit("GpuModel", self.gpuModel);
        visit("Vo", self.vo);
        visit("Fqan", self.fqan);
    }
};

// What a grid's accounting needs to know of the site.
struct AccountedSite {
    std::string name{};
    std::string submitHost{};
    std::string benchmarkType{};
    std::optional<double> benchmark{};  // of one CPU

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("SubmitHost", self.submitHost);
        visit("BenchmarkType", self.benchmarkType);
        visit("Benchmark", self.benchmark);
    }
};

// For the jobs that ended from `since` up to, but not including, `until`.
struct UsageQuery {
    std::optional<Time> since{};
    std::optional<Time> until{};
    std::string cursor{};

    static void members(auto& self, auto&& visit) {
        visit("Since", self.since);
        visit("Until", self.until);
        visit("Cursor", self.cursor);
    }
};

struct UsagePage {
    std::vector<JobUsage> records{};
    std::string cursor{};  // if there are more

    static void members(auto& self, auto&& visit) {
        visit("Usage", self.records);
        visit("Cursor", self.cursor);
    }
};

}  // namespace gridgate
