#include "backends/gridengine/accounting_parser.h"

#include <csignal>

#include "backends/gridengine/formats.h"
#include "backends/gridengine/states.h"
#include "model/sweep_id.h"
#include "model/zone.h"

namespace gridgate::gridengine {
namespace {

// "100 : assumedly after job", or "137 (Killed)"
std::optional<int64_t> codeIn(const Object& record, const std::string& key) {
    const Strings parts = words(valueOf(record, key));
    return parts.empty() ? std::nullopt : parseNumber<uint32_t>(parts.front());
}

std::optional<Time> accountedTime(const std::string& text) {
    const Zone utc("UTC");
    const std::optional<Time> time = utc.parse("%a %b %d %H:%M:%S %Y", text);
    return time ? time : utc.parse("%Y-%m-%d %H:%M:%S", split(text, ".").front());
}

// One code stands for three limits. `category` has those that the job asked for, each for one slot.
void applyLimit(const Object& record, JobInfo& info) {
    const Strings category = words(valueOf(record, "category"));
    const auto flag = std::ranges::find(category, "-l");
    const Object asked = category.end() - flag > 1 ? assignmentsIn(flag[1]) : Object{};
    const int64_t slots = std::clamp<int64_t>(codeIn(record, "slots").value_or(1), 1, 1'000'000);
    const std::optional<Seconds> wallTime = durationOf(valueOf(asked, "h_rt"));
    const std::optional<Seconds> cpuTime = durationOf(valueOf(asked, "h_cpu"));
    const std::optional<double> memory = amountOf(valueOf(asked, "h_vmem"));
    const bool ranItsTime = wallTime && durationOf(valueOf(record, "ru_wallclock")) >= wallTime;

    info.outcome = Outcome::TimedOut;
    info.reason = "it reached its wall time limit" + (ranItsTime ? " of " + readable(*wallTime) : "");
    if (ranItsTime) return;
    if (memory && amountOf(valueOf(record, "maxvmem")) >= *memory * static_cast<double>(slots)) {
        info.outcome = Outcome::OutOfMemory;
        info.reason = "it exceeded its memory limit, h_vmem";
    } else if (cpuTime && info.cpuTime >= *cpuTime * slots) {
        info.reason = "it used up its CPU time limit";
    } else {
        info.reason = "it reached a limit of its queue, or the end of its reservation";
    }
}

void applyEnding(const Object& record, Failure failure, JobInfo& info) {
    const std::optional<int64_t> status = codeIn(record, "exit_status");
    const bool killed = failure == Failure::Limit || failure == Failure::Signal;
    if (killed && status > 128) info.signal = status.value_or(0) - 128;
    if (failure == Failure::None) {
        info.exitCode = status;
    } else if (failure == Failure::Limit) {
        applyLimit(record, info);
    } else if (info.signal == SIGKILL) {
        // The wrapper outlives a program that is killed, so SIGKILL for the wrapper too is taken to be qdel's.
        info.outcome = Outcome::Cancelled;
    } else if (!info.signal) {
        info.outcome = failure == Failure::Node ? Outcome::NodeFailed : Outcome::Failed;
        info.reason = "Grid Engine reports failure " + excerpt(join(words(valueOf(record, "failed")), " "), 200);
    }
}

}  // namespace

Backend::Jobs parseAccounting(std::string_view output) {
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
        applyEnding(record, failure, info);
        byNumber[info.jobId] = job;
    }
    Backend::Jobs jobs;
    for (auto& [number, job] : byNumber) jobs.push_back(std::move(job));
    return jobs;
}

}  // namespace gridgate::gridengine
