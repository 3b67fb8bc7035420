#include "backends/gridengine/job_parser.h"

#include <cmath>
#include <unordered_map>

#include "backends/gridengine/formats.h"
#include "backends/gridengine/states.h"
#include "model/sweep_id.h"

namespace gridgate::gridengine {
namespace {

constexpr int64_t kMostTasksSpeltOut = 1000;

bool isJobNumber(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Waiting tasks share a row, as in "2,5-9:2". A range that is too long stays one record.
Strings idsIn(const std::string& number, const std::string& tasks) {
    if (tasks.empty()) return {number};
    Strings ids;
    for (const std::string_view range : split(tasks, ",")) {
        const std::vector<std::string_view> stepped = split(range, ":");
        const std::vector<std::string_view> ends = split(stepped.front(), "-");
        const int64_t first = parseNumber<uint32_t>(ends.front()).value_or(0);
        const int64_t last = parseNumber<uint32_t>(ends.back()).value_or(0);
        const int64_t step = stepped.size() == 1 ? 1 : parseNumber<uint32_t>(stepped.back()).value_or(0);
        if (first == 0 || last < first || step == 0 || (last - first) / step >= kMostTasksSpeltOut) {
            ids.push_back(fmt::format("{}.{}", number, range));
            continue;
        }
        for (int64_t task = first; task <= last; task += step) ids.push_back(fmt::format("{}.{}", number, task));
    }
    return ids;
}

// Version 8.1.9 misspells this one entity.
std::string textOf(const xml::Element& parent, std::string_view name) {
    const std::string text = parent.childText(name);
    const std::vector<std::string_view> parts = split(text, "%lt;");
    return oneLine(join(Strings(parts.begin(), parts.end()), "<"));
}

// Seconds in some versions, and milliseconds or microseconds in later ones.
std::optional<Time> epochIn(const xml::Element& parent, std::string_view name) {
    constexpr int64_t kLatestInSeconds = 100'000'000'000;
    int64_t count = parseNumber(parent.childText(name)).value_or(0);
    while (count > kLatestInSeconds) count /= 1000;
    return count > 0 ? std::optional(Time(Seconds(count))) : std::nullopt;
}

JobDetails::Task taskIn(const xml::Element& element) {
    JobDetails::Task task{.started = epochIn(element, "JAT_start_time")};
    for (const xml::Element& usage : itemsOf(element, "JAT_scaled_usage_list")) {
        const std::string name = usage.childText("UA_name");
        const std::string value = usage.childText("UA_value");
        if (name == "cpu") task.cpuTime = durationOf(value);
        if (name == "vmem" && amountOf(value) > 0) task.memory = Bytes{std::llround(amountOf(value).value_or(0))};
    }
    for (const xml::Element& message : itemsOf(element, "JAT_message_list")) {
        task.error = excerpt(textOf(message, "QIM_message"), 600);
    }
    return task;
}

// Open Cluster Scheduler keeps the requests in sets. That of scope 0 is for the whole job.
const std::vector<xml::Element>& requestsIn(const xml::Element& job, std::string_view list) {
    for (const xml::Element& set : itemsOf(job, "JB_request_set_list")) {
        if (parseNumber(set.childText("JRS_scope")).value_or(0) == 0) return itemsOf(set, fmt::format("JRS_{}", list));
    }
    return itemsOf(job, fmt::format("JB_{}", list));
}

JobDetails detailsIn(const xml::Element& element) {
    JobDetails details{.number = element.childText("JB_job_number"),
                       .tag = tagIn(element.childText("JB_account")),
                       .mayBeOurs = JobPaths::mayBeWork(element.childText("JB_cwd"), element.childText("JB_owner")),
                       .submitted = epochIn(element, "JB_submission_time")};
    if (element.childText("JB_ar") != "0") details.reservation = element.childText("JB_ar");
    std::set<std::string> queues;
    for (const xml::Element& place : requestsIn(element, "hard_queue_list")) {
        queues.insert(queueOf(place.childText("QR_name")));
    }
    if (queues.size() == 1 && madeOf(*queues.begin(), "._-+")) details.queue = *queues.begin();
    for (const xml::Element& request : requestsIn(element, "hard_resource_list")) {
        details.requests[request.childText("CE_name")] = request.childText("CE_stringval");
        if (request.childText("CE_name") == "h_rt") details.wallTime = durationOf(request.childText("CE_stringval"));
    }
    for (const xml::Element& predecessor : itemsOf(element, "JB_jid_predecessor_list"))
        details.predecessors.push_back(predecessor.childText("JRE_job_number"));
    for (const xml::Element& task : itemsOf(element, "JB_ja_tasks")) {
        details.tasks[task.childText("JAT_task_number")] = taskIn(task);
    }
    return details;
}

// The scheduler keeps these only if schedd_job_info is on.
void addSchedulingMessages(const xml::Element& root, std::vector<JobDetails>& jobs) {
    constexpr size_t kMostMessages = 3;
    std::unordered_map<std::string, Strings*> byNumber;
    for (JobDetails& job : jobs) byNumber[job.number] = &job.whyWaiting;
    for (const xml::Element& run : itemsOf(root, "messages")) {
        for (const xml::Element& message : itemsOf(run, "SME_message_list")) {
            const std::string text = excerpt(textOf(message, "MES_message"), 200);
            for (const xml::Element& job : itemsOf(message, "MES_job_number_list")) {
                const auto found = byNumber.find(job.childText("ULNG_value"));
                if (found != byNumber.end() && found->second->size() < kMostMessages) found->second->push_back(text);
            }
        }
    }
}

void addRequests(const JobDetails& details, const std::string& memoryResource, JobInfo& info) {
    info.askedTime = details.wallTime;
    const auto request = details.requests.find(memoryResource);
    const std::optional<double> each = request == details.requests.end() ? std::nullopt : amountOf(request->second);
    if (each) info.askedMemory = Bytes{std::llround(std::min(*each * info.askedCpus.value_or(1), 0x1p62))};
}

void mergeDetails(const JobDetails& details, const std::string& index, SchedulerJob& job) {
    const auto found = details.tasks.find(index);
    const JobDetails::Task task = found == details.tasks.end() ? JobDetails::Task{} : found->second;
    JobInfo& info = job.info;
    job.tag = activityOfTask(details.tag, parseNumber(index));
    job.isOutsider = details.tag.empty() && !details.mayBeOurs;
    info.reservationId = details.reservation;
    info.submissionTime = details.submitted;
    if (info.queueName.empty()) info.queueName = details.queue;
    if (job.phase == Phase::Queued) info.reason = join(details.whyWaiting, "; ");
    if (contains(info.nativeState, "E")) info.reason = task.error.empty() ? "it is in the error state" : task.error;
    info.cause = causeOf(info.nativeState, info.reason);
    if (contains(info.reason, fmt::format("no permission for cluster queue \"{}\"", details.queue)))
        info.cause = Cause::NotPermitted;
    if (info.nativeState == "hqw" && !details.predecessors.empty()) {
        info.cause = Cause::Dependency;
        info.dependencies = excerpt(join(details.predecessors, ", "), 200);
    }
    if (info.executionHosts.empty()) return;
    info.startTime = task.started;
    info.cpuTime = task.cpuTime;
    info.memUsage = task.memory;
    if (task.started && details.wallTime) info.estEndTime = *task.started + *details.wallTime;
}

}  // namespace

std::optional<std::string> parseSubmission(std::string_view output) {
    std::optional<std::string> id;
    for (const std::string_view line : split(output, "\n")) {
        const std::string_view number =
            contains(line, ".1-") ? split(line, ".").front() : line;  // an array is "7.1-4:1"
        if (isJobNumber(trim(number))) id = trim(number);
    }
    return id;
}

Parsed<SchedulerJob> parseJobs(std::string_view output) {
    Parsed<SchedulerJob> parsed;
    const xml::Element root = documentIn(output);
    if (root.name != "job_info" || root.child("queue_info") == nullptr) return parsed;
    std::unordered_map<std::string, size_t> places;
    const auto addRow = [&](const xml::Element& row, const std::string& id) {
        const auto [place, isNew] = places.try_emplace(id, parsed.records.size());
        SchedulerJob& job = isNew ? parsed.records.emplace_back() : parsed.records[place->second];
        const std::string instance = row.childText("queue_name");
        // A parallel job has a row for each slot.
        if (isNew || row.childText("master") == "MASTER") {
            job.info.jobId = id;
            job.info.jobName = textOf(row, "JB_name");
            job.info.ownerName = row.childText("JB_owner");
            job.info.queueName = queueOf(instance);
            applyJobState(row.childText("state"), job);
            if (instance.empty()) job.info.askedCpus = parseNumber<uint16_t>(row.childText("slots"));
        }
        const std::string host = hostOf(instance);
        if (!host.empty() && !isAmong(host, job.info.executionHosts)) job.info.executionHosts.push_back(host);
    };
    for (const xml::Element& part : root.children) {
        for (const xml::Element& row : part.children) {
            const std::string number = row.childText("JB_job_number");
            if (!isJobNumber(number)) {
                parsed.unreadable.push_back(fmt::format("{} on line {}", row.name, row.line));
                continue;
            }
            for (const std::string& id : idsIn(number, row.childText("tasks"))) addRow(row, id);
        }
    }
    parsed.saysEmpty = parsed.records.empty() && parsed.unreadable.empty();
    return parsed;
}

Parsed<JobDetails> parseJobDetails(std::string_view output) {
    const xml::Element root = documentIn(output);
    Parsed<JobDetails> parsed{.saysEmpty = root.name == "unknown_jobs"};
    for (const xml::Element& job : itemsOf(root, "djob_info")) parsed.records.push_back(detailsIn(job));
    addSchedulingMessages(root, parsed.records);
    return parsed;
}

Backend::Jobs withDetails(Backend::Jobs jobs, const std::vector<JobDetails>& details,
                          const std::string& memoryResource) {
    std::unordered_map<std::string_view, const JobDetails*> byNumber;
    for (const JobDetails& each : details) byNumber[each.number] = &each;
    Backend::Jobs merged;
    for (SchedulerJob& job : jobs) {
        const std::vector<std::string_view> id = split(job.info.jobId, ".");
        const auto found = byNumber.find(id.front());
        if (found == byNumber.end()) continue;
        mergeDetails(*found->second, id.size() == 1 ? "1" : std::string(id.back()), job);
        if (job.phase == Phase::Queued) addRequests(*found->second, memoryResource, job.info);
        merged.push_back(std::move(job));
    }
    return merged;
}

}  // namespace gridgate::gridengine
