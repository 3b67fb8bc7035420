#include "backends/slurm/job_parser.h"

#include "backends/slurm/job_file.h"
#include "backends/slurm/states.h"
#include "model/sweep_id.h"

namespace gridgate::slurm {
namespace {

// Both listings begin with the columns up to kPartition.
enum JobColumn {
    kId,
    kUser,
    kState,
    kExit,
    kSubmit,
    kStart,
    kEnd,
    kNodes,
    kPartition,
    kReason,
    kIn,
    kComment,
    kName,
    kDirectory,
    kDependency
};

constexpr size_t kTotalCpu = kPartition + 1;  // only in accounting

// "7", an array's task "7_1", or a heterogeneous job's part "7+1".
bool isJobId(std::string_view text) {
    return !text.empty() && text.front() >= '0' && text.front() <= '9' && madeOf(text, "_+[]-,%:");
}

// sacct and newer versions of squeue print "code:signal"; older ones, a wait status.
void applyExit(std::string_view text, JobInfo& info) {
    constexpr int64_t kLaunchFailure = 53;  // Slurm's error 4021, read as a wait status
    constexpr int64_t kLastSignal = 64;
    const Cells parts = split(text, ":");
    const std::optional<int64_t> number = parseNumber<uint32_t>(parts.front());
    if (!number) return;
    const int64_t code = parts.size() == 1 ? (*number >> 8) & 0xFF : *number;
    const int64_t signal = parts.size() == 1 ? *number & 0x7F : parseNumber(parts.back()).value_or(0);
    if (signal == kLaunchFailure && info.outcome == Outcome::Failed) {
        info.reason = "Slurm could not launch it; do the nodes see its folder and its output file?";
        info.cause = Cause::LaunchFailed;
    } else if (signal > 0 && signal <= kLastSignal) {
        info.signal = signal;
    } else if (signal == 0 && (code != 0 || info.outcome == Outcome::Succeeded)) {  // a lost job has code 0
        info.exitCode = code;
    }
}

// sacct keeps the tasks of an array that never started on one line, as "7_[3-9,12]" or "7_[1-9:2%4]". Only as many are
// given as one of gridgate's arrays can have.
Strings tasksIn(std::string_view id) {
    const size_t open = id.find("_[");
    if (open == std::string_view::npos) return {std::string(id)};
    std::set<int64_t> tasks;
    const std::string_view list = id.substr(open + 2, id.find_first_of("%]") - open - 2);
    for (const std::string_view range : split(list, ",")) {
        const Cells stepped = split(range, ":");
        const Cells ends = split(stepped.front(), "-");
        const int64_t step =
            std::max<int64_t>(stepped.size() > 1 ? parseNumber<int16_t>(stepped[1]).value_or(1) : 1, 1);
        const int64_t last = std::min(parseNumber(ends.back()).value_or(-1), kLargestArray);
        for (int64_t task = parseNumber<uint32_t>(ends.front()).value_or(last + 1); task <= last; task += step)
            tasks.insert(task);
    }
    Strings ids;
    for (const int64_t task : tasks) ids.push_back(fmt::format("{}_{}", id.substr(0, open), task));
    return ids;
}

// "1-02:03:04", "02:03:04" or "03:04.567". Where usage is not gathered, it is empty or absurd.
std::optional<Seconds> cpuTimeIn(std::string_view text) {
    const Cells parts = split(split(text, ".").front(), "-");
    const std::string clock = fmt::format("{}{}", split(parts.back(), ":").size() == 2 ? "0:" : "", parts.back());
    return parseClockTime(clock, parts.size() == 2 ? parts.front() : "0");
}

SchedulerJob jobIn(const Cells& cells, std::string_view reason) {
    SchedulerJob job;
    JobInfo& info = job.info;
    info.jobId = cells[kId];
    info.ownerName = cells[kUser];
    info.queueName = given(split(cells[kPartition], ",").front());  // a waiting job may name several
    info.submissionTime = epochTime(cells[kSubmit]);
    applyJobState(split(cells[kState], " ").front(), reason, job);  // sacct says "CANCELLED by 1000"

    const bool waiting = info.jobStatus == JobStatus::Pending;
    const bool ended = job.phase == Phase::Ended;
    if (!waiting) info.executionHosts = expandHosts(given(cells[kNodes]));
    if (waiting) info.estStartTime = epochTime(cells[kStart]);
    // A job that is cancelled while it waits is given a start time all the same.
    if (!info.executionHosts.empty()) info.startTime = epochTime(cells[kStart]);
    (ended ? info.endTime : info.estEndTime) = epochTime(cells[kEnd]);
    // A job without a limit is given a year.
    const std::optional<Time> start = waiting ? info.estStartTime : info.startTime;
    if (!start || info.estEndTime >= *start + std::chrono::days(365)) info.estEndTime.reset();
    // From version 24.11 a failed node leaves the raw code 1, which would read as SIGHUP.
    if (ended && info.outcome != Outcome::NodeFailed) applyExit(cells[kExit], info);
    return job;
}

}  // namespace

// A site's filter may print too, and a federation adds ";cluster".
std::optional<std::string> parseSubmission(std::string_view text) {
    std::optional<std::string> id;
    for (const std::string_view line : split(text, "\n")) {
        if (const auto number = parseNumber<uint32_t>(split(line, ";").front())) id = std::to_string(*number);
    }
    return id;
}

Table jobTable(const std::string& secret) {
    return {{"JobArrayID", "UserName", "State", "exit_code", "SubmitTime", "StartTime", "EndTime", "NodeList",
             "Partition", "Reason", "Reservation", "Comment", "Name", "WorkDir", "Dependency"},
            secret};
}

Parsed<SchedulerJob> parseJobs(std::string_view text, const Table& table) {
    Parsed<SchedulerJob> parsed;
    parsed.saysEmpty = table.forEachRow(text, parsed.unreadable, [&](const Cells& cells) {
        if (!isJobId(cells[kId])) return false;
        SchedulerJob& job = parsed.records.emplace_back(jobIn(cells, cells[kReason]));
        job.tag = activityOfTask(tagIn(cells[kComment], cells[kUser]), parseNumber(split(cells[kId], "_").back()));
        job.isOutsider = job.tag.empty() && !JobPaths::mayBeWork(cells[kDirectory], cells[kUser]);
        job.info.jobName = wellFormed(cells[kName]);
        job.info.dependencies = excerpt(given(cells[kDependency]), 200);
        job.info.reservationId = wellFormed(given(cells[kIn]));
        if (job.tag.empty()) job.info.description = wellFormed(given(cells[kComment]));
        return true;
    });
    parsed.saysEmpty = parsed.saysEmpty && parsed.unreadable.empty();
    return parsed;
}

Parsed<SchedulerJob> parseAccounting(std::string_view text) {
    Parsed<SchedulerJob> parsed;
    for (const std::string_view line : split(text, "\n")) {
        const Cells cells = split(line, "|");
        if (cells.front() == "JobID") {
            parsed.saysEmpty = true;
        } else if (cells.size() > kPartition && isJobId(cells[kId])) {
            SchedulerJob job = jobIn(cells, "");
            if (job.phase != Phase::Ended) continue;
            // A job that has used anything at all has its milliseconds, so a bare zero was not measured.
            if (cells.size() > kTotalCpu && cells[kTotalCpu] != "00:00:00")
                job.info.cpuTime = cpuTimeIn(cells[kTotalCpu]);
            for (std::string& id : tasksIn(cells[kId])) parsed.records.emplace_back(job).info.jobId = std::move(id);
        } else if (!trim(line).empty() &&
                   (cells.size() <= kPartition || !isJobId(split(cells[kId], ".").front()))) {  // not a step
            parsed.unreadable.emplace_back(line);
        }
    }
    return parsed;
}

std::string configured(std::string_view text, std::string_view name) {
    for (const std::string_view line : split(text, "\n")) {
        const Cells sides = split(line, "=");
        if (sides.size() == 2 && trim(sides[0]) == name) return std::string(trim(sides[1]));
    }
    return "";
}

std::optional<int64_t> parseMaxJobCount(std::string_view text) {
    return parseNumber<uint32_t>(configured(text, "MaxJobCount"));
}

std::map<std::string, CpuUse> parseCpuTimes(std::string_view text) {
    std::map<std::string, CpuUse> times;
    for (const std::string_view line : split(text, "\n")) {
        const Cells cells = split(line, "|");
        if (cells.size() != 2 || !isJobId(split(cells[0], ".").front())) continue;
        const std::optional<Seconds> time = cpuTimeIn(cells[1]);
        if (!time) continue;
        CpuUse& use = times[std::string(split(cells[0], ".").front())];
        use.time += *time;
        use.newestStep =
            std::max<int64_t>(use.newestStep, parseNumber<uint32_t>(split(cells[0], ".").back()).value_or(0));
    }
    return times;
}

}  // namespace gridgate::slurm
