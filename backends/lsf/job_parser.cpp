#include "backends/lsf/job_parser.h"

#include <nlohmann/json.hpp>

#include <set>
#include <unordered_map>

#include "backends/lsf/job_file.h"
#include "backends/lsf/states.h"
#include "model/sweep_id.h"

namespace gridgate::lsf {
namespace {

// A value that is not valid JSON is taken as it stands.
std::string unescaped(std::string_view value) {
    if (value.ends_with(',')) value.remove_suffix(1);
    if (contains(value, "\\")) {
        const nlohmann::json parsed = nlohmann::json::parse(wellFormed(value), nullptr, false);
        if (parsed.is_string()) return parsed.get<std::string>();
    }
    if (value.starts_with('"')) value.remove_prefix(1);
    if (value.ends_with('"')) value.remove_suffix(1);
    return std::string(value);
}

struct JsonListing {
    std::vector<Fields> records;
    bool isWhole = false;
};

// bjobs prints one member a line. Reading it so keeps one job's bad bytes from spoiling the whole document.
JsonListing jsonListing(std::string_view text) {
    JsonListing listing;
    bool begun = false;
    bool inRecord = false;
    for (std::string_view line : split(text, "\n")) {
        line = trim(line);
        const size_t nameEnd = line.find("\":");
        if (!begun) {
            begun = line.starts_with("\"RECORDS\"");
            listing.isWhole = begun && line.ends_with(']');
        } else if (line == "{") {
            listing.records.emplace_back();
            inRecord = true;
            listing.isWhole = false;
        } else if (line == "}" || line == "},") {
            inRecord = false;
        } else if (!inRecord) {
            listing.isWhole = listing.isWhole || line == "]";
        } else if (line.starts_with('"') && nameEnd != std::string_view::npos && nameEnd > 0) {
            listing.records.back().add(std::string(line.substr(1, nameEnd - 1)),
                                       unescaped(trim(line.substr(nameEnd + 2))));
        }
    }
    return listing;
}

// "2*a:b", or "a:a:b"
Strings executionHosts(std::string_view text) {
    Strings hosts;
    std::set<std::string_view> seen;
    for (const std::string_view part : split(text, ":")) {
        const std::string_view host = split(part, "*").back();
        if (madeOf(host, "._-@") && seen.insert(host).second) hosts.emplace_back(host);
    }
    return hosts;
}

void addTimes(const Fields& record, const Calendar& calendar, SchedulerJob& job) {
    JobInfo& info = job.info;
    info.submissionTime = calendar.past(record["SUBMIT_TIME"]);
    if (info.jobStatus != JobStatus::Pending) info.startTime = calendar.past(record["START_TIME"]);
    if (job.phase == Phase::Ended) {
        info.endTime = calendar.past(record["FINISH_TIME"]);
        return;
    }
    if (!info.startTime) info.estStartTime = calendar.expected(record["ESTIMATED_START_TIME"], info.submissionTime);
    info.estEndTime = calendar.expected(record["FINISH_TIME"], std::max(info.startTime, info.submissionTime));
}

}  // namespace

bool isJobId(std::string_view text) {
    const auto isNumber = [](std::string_view digits) { return madeOf(digits, "") && parseNumber(digits) > 0; };
    const std::vector<std::string_view> parts = split(text, "[");
    if (parts.size() == 1) return isNumber(text);
    return parts.size() == 2 && isNumber(parts[0]) && parts[1].ends_with(']') &&
           isNumber(parts[1].substr(0, parts[1].size() - 1));
}

std::optional<std::string> parseSubmission(std::string_view text) {
    constexpr std::string_view kOpening = "Job <";
    for (const std::string_view line : split(text, "\n")) {
        const size_t end = line.find("> is submitted to ");
        if (!line.starts_with(kOpening) || end == std::string_view::npos) continue;
        const std::string_view id = line.substr(kOpening.size(), end - kOpening.size());
        if (isJobId(id)) return std::string(id);
    }
    return std::nullopt;
}

std::string jobFields(bool withReservation) {
    return std::string("jobid jobindex stat user queue ") + (withReservation ? "rsvid " : "") +
           "exit_code exit_reason exec_host submit_time start_time estimated_start_time finish_time cpu_used mem "
           "max_mem pend_reason job_description job_name";
}

std::optional<SchedulerJob> jobIn(const Fields& record, const Calendar& calendar) {
    SchedulerJob job;
    JobInfo& info = job.info;
    info.jobId = record["JOBID"];
    if (countIn(record["JOBINDEX"]) > 0) info.jobId += "[" + record["JOBINDEX"] + "]";
    if (!isJobId(info.jobId) || record["STAT"].empty()) return std::nullopt;
    info.jobName = record["JOB_NAME"];
    info.ownerName = record["USER"];
    info.queueName = record["QUEUE"];
    info.reservationId = record["RSVID"];
    job.tag = activityOfTask(tagIn(record["JOB_DESCRIPTION"]), countIn(record["JOBINDEX"]));
    if (job.tag.empty()) info.description = record["JOB_DESCRIPTION"];

    applyJobState(record["STAT"], record["EXIT_REASON"], job);
    if (info.jobStatus == JobStatus::Pending && !record["PEND_REASON"].empty()) {
        info.reason = join(words(record["PEND_REASON"]), " ");
        if (info.reason.ends_with(';')) info.reason.pop_back();
    }
    info.cause = causeOf(info.nativeState, info.reason);
    if (job.phase == Phase::Ended)
        info.exitCode = info.outcome == Outcome::Succeeded ? 0 : countIn(record["EXIT_CODE"]);

    addTimes(record, calendar, job);
    if (info.jobStatus == JobStatus::Pending) return job;
    info.executionHosts = executionHosts(record["EXEC_HOST"]);
    info.cpuTime = durationIn(record["CPU_USED"]);
    info.memUsage = sizeIn(record[job.phase == Phase::Ended ? "MAX_MEM" : "MEM"]);
    return job;
}

Parsed<SchedulerJob> parseJobs(std::string_view text, const Calendar& calendar) {
    const JsonListing listing = jsonListing(text);
    if (listing.records.empty()) {
        return {.saysEmpty =
                    listing.isWhole || contains(text, "No job found") || contains(text, "No unfinished job found")};
    }
    Parsed<SchedulerJob> parsed;
    if (!listing.isWhole) return parsed;
    std::unordered_map<std::string, size_t> places;
    for (const Fields& record : listing.records) {
        std::optional<SchedulerJob> job = jobIn(record, calendar);
        if (!job) {
            parsed.unreadable.push_back(record["JOBID"] + " " + record["ERROR"]);
            continue;
        }
        // A job that is run again keeps its id, and the run that was given up may still be listed.
        const auto [place, isNew] = places.try_emplace(job->info.jobId, parsed.records.size());
        const auto liveliness = [](const SchedulerJob& each) {
            return std::tuple(each.phase != Phase::Ended, each.phase != Phase::Unknown, each.info.endTime);
        };
        if (isNew) {
            parsed.records.push_back(std::move(*job));
        } else if (liveliness(*job) > liveliness(parsed.records[place->second])) {
            parsed.records[place->second] = std::move(*job);
        }
    }
    return parsed;
}

}  // namespace gridgate::lsf
