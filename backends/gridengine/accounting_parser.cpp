#include "backends/gridengine/accounting_parser.h"

#include <cmath>
#include <csignal>

#include "backends/gridengine/formats.h"
#include "backends/gridengine/states.h"
#include "model/sweep_id.h"
#include "model/zone.h"

namespace gridgate::gridengine {
namespace {

// "100 : assumedly after job", "46: execd enforced h_vmem limit", or "137 (Killed)"
std::optional<int64_t> codeIn(const Object& record, const std::string& key) {
    const Strings parts = words(valueOf(record, key));
    return parts.empty() ? std::nullopt : parseNumber<uint32_t>(split(parts.front(), ":").front());
}

// Son of Grid Engine's form, Open Cluster Scheduler's, and Altair's. The last two have a fraction of a second.
std::optional<Time> accountedTime(const std::string& text) {
    const Zone utc("UTC");
    for (const char* pattern : {"%a %b %d %H:%M:%S %Y", "%Y-%m-%d %H:%M:%S", "%m/%d/%Y %H:%M:%S"}) {
        if (const std::optional<Time> time = utc.parse(pattern, split(text, ".").front())) return time;
    }
    return std::nullopt;
}

// `category` has the limits that the job asked for, each for one slot. Open Cluster Scheduler does not print it.
JobLimits limitsIn(const Object& record, JobLimits limits) {
    const Strings category = words(valueOf(record, "category"));
    const auto flag = std::ranges::find(category, "-l");
    const Object asked = category.end() - flag > 1 ? assignmentsIn(flag[1]) : Object{};
    const int64_t slots = std::clamp<int64_t>(codeIn(record, "slots").value_or(1), 1, 1'000'000);
    if (const auto wallTime = durationOf(valueOf(asked, "h_rt"))) limits.wallTime = wallTime;
    if (const auto cpuTime = durationOf(valueOf(asked, "h_cpu"))) limits.cpuTime = *cpuTime * slots;
    if (const auto memory = amountOf(valueOf(asked, "h_vmem")))
        limits.memory = Bytes{std::llround(std::min(*memory * static_cast<double>(slots), 0x1p62))};
    return limits;
}

using LimitReached = std::pair<Outcome, std::string>;

const LimitReached kOverWallTime{Outcome::TimedOut, "it reached its wall time limit"};
const LimitReached kOverCpuTime{Outcome::TimedOut, "it used up its CPU time limit"};
const LimitReached kOverVirtualMemory{Outcome::OutOfMemory, "it exceeded its memory limit, h_vmem"};

// Altair's text names the limit, as in "44 : execd enforced h_rt limit". That of code 37 names all three.
std::optional<LimitReached> limitNamedIn(const Object& record) {
    const std::string text = codeIn(record, "failed") == 37 ? "" : valueOf(record, "failed");
    if (contains(text, "h_rt")) return kOverWallTime;
    if (contains(text, "h_cpu")) return kOverCpuTime;
    if (contains(text, "h_vmem")) return kOverVirtualMemory;
    if (contains(text, "h_rss") || contains(text, "mem"))
        return {{Outcome::OutOfMemory, "it exceeded its memory limit"}};
    return std::nullopt;
}

std::optional<LimitReached> limitReached(const Object& record, const JobLimits& limits) {
    if (std::optional<LimitReached> named = limitNamedIn(record)) return named;
    const auto& [wallTime, cpuTime, memory] = limits;
    // The limit is counted from a moment before the job's own clock starts.
    if (wallTime && durationOf(valueOf(record, "ru_wallclock")) >= *wallTime - std::min(*wallTime / 30, Seconds(2)))
        return {{Outcome::TimedOut, kOverWallTime.second + " of " + readable(*wallTime)}};
    if (memory && amountOf(valueOf(record, "maxvmem")) >= static_cast<double>(memory->count)) return kOverVirtualMemory;
    if (cpuTime && durationOf(valueOf(record, "cpu")) >= cpuTime) return kOverCpuTime;
    return std::nullopt;
}

// Open Cluster Scheduler records a kill at a limit as it does qdel's. From version 9.1 it says who gave the order.
void applyKill(const Object& record, Failure failure, const JobLimits& limits, JobInfo& info) {
    const std::string killer = valueOf(record, "deleted_by");
    const bool isAtALimit = failure == Failure::Limit || killer.starts_with("execd@");
    const bool isByAPerson = !isAtALimit && contains(killer, "@");
    const LimitReached otherwise = isAtALimit ? LimitReached(Outcome::TimedOut, "it reached a limit of its queue")
                                              : LimitReached(Outcome::Cancelled, "");
    std::tie(info.outcome, info.reason) = isByAPerson ? otherwise : limitReached(record, limits).value_or(otherwise);
}

void applyEnding(const Object& record, Failure failure, const JobLimits& limits, JobInfo& info) {
    if (failure == Failure::Other && contains(valueOf(record, "failed"), "enforced")) failure = Failure::Limit;
    const std::optional<int64_t> status = codeIn(record, "exit_status");
    const bool killed = failure == Failure::Limit || failure == Failure::Signal;
    if (killed && status > 128) info.signal = status.value_or(0) - 128;
    if (failure == Failure::None) {
        info.exitCode = status;
    } else if (failure == Failure::Limit || info.signal == SIGKILL) {
        // The wrapper outlives a program that is killed, so SIGKILL for the wrapper too is taken to be Grid Engine's.
        applyKill(record, failure, limits, info);
    } else if (!info.signal) {
        info.outcome = failure == Failure::Node ? Outcome::NodeFailed : Outcome::Failed;
        info.reason = "Grid Engine reports failure " + excerpt(join(words(valueOf(record, "failed")), " "), 200);
    }
}

}  // namespace

Backend::Jobs parseAccounting(std::string_view output, const LimitsOf& limitsOf) {
    std::map<std::string, SchedulerJob> byNumber;
    for (const Object& record : objectsIn(output, "qname")) {
        const std::optional<int64_t> index = codeIn(record, "taskid");
        SchedulerJob job{.tag = activityOfTask(tagIn(valueOf(record, "account")), index), .phase = Phase::Ended};
        JobInfo& info = job.info;
        info.jobId = valueOf(record, "jobnumber");
        const std::optional<int64_t> code = codeIn(record, "failed");
        if (job.tag.empty() || !code || !parseNumber(info.jobId)) continue;
        if (index > 0) info.jobId += fmt::format(".{}", *index);
        // The tasks of a parallel job may have records too, which come before the job's own.
        if (const std::string task = valueOf(record, "pe_taskid"); !task.empty() && task != "NONE") continue;
        const Failure failure = failureOf(*code);
        if (failure == Failure::NotStarted || failure == Failure::Requeued) {
            byNumber.erase(info.jobId);
            continue;
        }
        info.jobStatus = JobStatus::Done;
        info.nativeState = "z";
        info.ownerName = valueOf(record, "owner");
        info.queueName = valueOf(record, "qname");
        info.startTime = accountedTime(valueOf(record, "start_time"));
        info.endTime = accountedTime(valueOf(record, "end_time"));
        info.cpuTime = durationOf(valueOf(record, "cpu"));
        // It names only the first of a parallel job's hosts, which must not replace the full list.
        const std::string host = valueOf(record, "hostname");
        if (!host.empty() && codeIn(record, "slots") == 1) info.executionHosts = {host};
        applyEnding(record, failure, limitsIn(record, limitsOf ? limitsOf(info.jobId, info.queueName) : JobLimits{}),
                    info);
        byNumber[info.jobId] = job;
    }
    Backend::Jobs jobs;
    for (auto& [number, job] : byNumber) jobs.push_back(std::move(job));
    return jobs;
}

}  // namespace gridgate::gridengine
