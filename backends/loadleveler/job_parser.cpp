#include "backends/loadleveler/job_parser.h"

#include <sys/wait.h>

#include "backends/loadleveler/job_file.h"
#include "backends/loadleveler/labelled.h"
#include "backends/loadleveler/states.h"

namespace gridgate::loadleveler {
namespace {

constexpr std::string_view kNoJobs = "no job status to report";

// What the two listings share, by llq's format codes.
Step stepFrom(const std::function<std::string(std::string_view)>& field) {
    Step step{.name = field("%sn"), .parallel = contains(lowerCase(field("%jt")), "par")};
    JobInfo& info = step.job.info;
    info.jobId = field("%id");
    info.jobName = field("%jn");
    info.ownerName = field("%o");
    info.queueName = field("%c");
    info.reservationId = field("%R");
    applyStepState(field("%st"), step.job);
    if (step.name.starts_with(kTagPrefix)) step.job.tag = step.name.substr(kTagPrefix.size());
    step.job.isOutsider = step.job.tag.empty() && !step.name.empty();
    if (const auto status = parseNumber<int>(field("%cc")); status && step.job.phase == Phase::Ended) {
        if (WIFEXITED(*status)) info.exitCode = WEXITSTATUS(*status);
        if (WIFSIGNALED(*status)) info.signal = WTERMSIG(*status);
    }
    return step;
}

Strings allocatedHosts(const Labelled& record) {
    Strings hosts;
    for (const char* label : {"Allocated Host", "Allocated Hosts"}) {
        for (const std::string& line : record.lines(label)) {
            const std::string host(trim(split(line, ":").front().substr(line.starts_with('+') ? 1 : 0)));
            if (madeOf(host, "._-") && !isAmong(host, hosts)) hosts.push_back(host);
        }
    }
    return hosts;
}

}  // namespace

// host.number.step, where the host may have dots of its own.
bool isStepId(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ".");
    return madeOf(text, "._-") && parts.size() >= 3 && parseNumber(parts.back()) &&
           parseNumber(parts[parts.size() - 2]);
}

std::optional<std::string> parseSubmission(std::string_view text) {
    for (const std::string_view line : split(text, "\n")) {
        const std::vector<std::string_view> parts = split(line, "\"");
        if (parts.size() != 3 || !contains(parts[0], "llsubmit: The job") || !contains(parts[2], "has been submitted"))
            continue;
        if (std::string id = std::string(parts[1]) + ".0"; isStepId(id)) return id;
    }
    return std::nullopt;
}

Parsed<Step> parseSteps(std::string_view text, const Strings& codes, const Zone& zone) {
    Parsed<Step> parsed{.saysEmpty = contains(text, kNoJobs)};
    for (const std::string_view line : split(text, "\n")) {
        std::vector<std::string_view> fields = split(line, "!");
        const bool looksLikeAStep = isStepId(fields.front()) || !isAmong("%id", codes);
        if (fields.size() < codes.size() || !looksLikeAStep) {
            if (isStepId(fields.front())) parsed.unreadable.emplace_back(line);
            continue;
        }
        // The last field takes the rest of the line, since a job's name may hold the separator.
        fields[codes.size() - 1] = line.substr(fields[codes.size() - 1].data() - line.data());
        const auto field = [&](std::string_view code) {
            const auto found = std::ranges::find(codes, code);
            return found == codes.end() ? "" : std::string(trim(fields[found - codes.begin()]));
        };
        Step& step = parsed.records.emplace_back(stepFrom(field));
        JobInfo& info = step.job.info;
        info.submissionTime = zone.parse("%m/%d/%Y %R", field("%dq"));
        info.startTime = zone.parse("%m/%d/%Y %R", field("%dd"));
        info.endTime = zone.parse("%m/%d/%Y %R", field("%dc"));
        if (madeOf(field("%h"), "._-")) info.executionHosts = {field("%h")};
    }
    return parsed;
}

Parsed<Step> parseLongSteps(std::string_view text, const Zone& zone) {
    static const std::map<std::string_view, std::string_view> labels = {
        {"%id", "Job Step Id"}, {"%jn", "Job Name"},      {"%sn", "Step Name"},
        {"%o", "Owner"},        {"%c", "Class"},          {"%st", "Status"},
        {"%jt", "Step Type"},   {"%R", "Reservation ID"}, {"%cc", "Completion Code"}};
    Parsed<Step> parsed{.saysEmpty = contains(text, kNoJobs)};
    for (const Labelled& record : Labelled::parse(text, labels.at("%id"))) {
        Step step = stepFrom([&](std::string_view code) { return record.text(labels.at(code)); });
        JobInfo& info = step.job.info;
        if (!isStepId(info.jobId)) {
            parsed.unreadable.push_back(info.jobId);
            continue;
        }
        info.description = record.text("Comment");
        info.submissionTime = record.time("Queue Date", zone);
        info.startTime = record.time("Dispatch Time", zone);
        info.endTime = record.time("Completion Date", zone);
        info.executionHosts = allocatedHosts(record);
        step.job.wallTime = record.limit("Wall Clk Hard Limit");
        parsed.records.push_back(std::move(step));
    }
    return parsed;
}

std::string stepKey(std::string_view stepId) {
    if (!isStepId(stepId)) return std::string(stepId);
    const std::vector<std::string_view> parts = split(stepId, ".");
    return join({std::string(parts.front()), std::string(parts[parts.size() - 2]), std::string(parts.back())}, ".");
}

}  // namespace gridgate::loadleveler
