#include "backends/pbs/job_parser.h"

#include "backends/pbs/ids.h"
#include "backends/pbs/states.h"

namespace gridgate::pbs {
namespace {

// The output goes to the activity's folder. Variables would not do, since PBS may hide them from other accounts.
std::string tagIn(const std::string& outputPath, const std::string& owner) {
    const std::vector<std::string_view> parts = split(outputPath, "/");
    if (parts.size() < 5 || !madeOf(owner, "._-$")) return "";
    const std::string tag(parts[parts.size() - 3]);
    return madeOf(tag, "_") && outputPath.ends_with(JobPaths::of("/", owner, tag).log().native()) ? tag : "";
}

// "a/0*16+a/1+b/0"
Strings executionHostsIn(std::string_view list) {
    Strings hosts;
    std::set<std::string_view> seen;
    for (const std::string_view part : split(list, "+")) {
        const std::string_view host = part.substr(0, part.find_first_of("/:"));
        if (!host.empty() && seen.insert(host).second) hosts.emplace_back(host);
    }
    return hosts;
}

void addRun(const Attributes& attributes, SchedulerJob& job) {
    JobInfo& info = job.info;
    info.startTime = attributes.time("stime");
    info.executionHosts = executionHostsIn(attributes.text("exec_host"));
    info.memUsage = attributes.size("resources_used.mem");
    info.cpuTime = attributes.duration("resources_used.cput");
    if (job.phase != Phase::Ended) {
        if (info.startTime && job.wallTime) info.estEndTime = *info.startTime + *job.wallTime;
        return;
    }
    info.endTime = attributes.time(attributes.has("obittime") ? "obittime" : "mtime");
    const std::optional<Seconds> mostCpuTime = attributes.duration("Resource_List.cput");
    applyEnding({.exitStatus = parseNumber<int32_t>(attributes.text("Exit_status")),
                 .substate = attributes.count("substate"),
                 .hasRun = info.startTime.has_value(),
                 .usedItsWallTime = job.wallTime && attributes.duration("resources_used.walltime") >= job.wallTime,
                 .usedItsCpuTime = mostCpuTime && info.cpuTime >= mostCpuTime},
                info);
}

std::string reasonToWait(const Attributes& attributes, const SchedulerJob& job) {
    std::string comment = attributes.text("comment");
    // A job that has been requeued keeps the comment of its run.
    const bool isCurrent = !comment.empty() && !comment.starts_with("Job run at");
    if (job.phase == Phase::Queued) return isCurrent && job.info.reason.empty() ? comment : job.info.reason;
    const std::string holds = attributes.text("Hold_Types");
    if (holds == "u") return "";
    if (isCurrent && !comment.starts_with("Not Running")) return comment;
    if (attributes.has("depend")) return "it waits for other jobs: " + attributes.text("depend");
    return "it has holds of the types " + holds;
}

}  // namespace

std::optional<std::string> parseSubmission(std::string_view output) {
    std::optional<std::string> id;
    for (const std::string_view line : split(output, "\n")) {
        if (isJobId(trim(line))) id = trim(line);
    }
    return id;
}

Parsed<Attributes> parseJobListing(std::string_view output) {
    return parseListing(output, {"Job Id: ", "    ", isJobId});
}

bool isOurArray(const Attributes& attributes) {
    const std::string owner = attributes.text("Job_Owner");
    return isArrayId(attributes.name) &&
           ArrayTag::parse(tagIn(attributes.text("Output_Path"), owner.substr(0, owner.find('@'))));
}

SchedulerJob jobFrom(const Attributes& attributes, const Settings& settings) {
    SchedulerJob job;
    JobInfo& info = job.info;
    info.jobId = attributes.name;
    info.jobName = attributes.text("Job_Name");
    const std::string owner = attributes.text("Job_Owner");
    info.ownerName = owner.substr(0, owner.find('@'));
    info.queueName = attributes.text("queue");
    if (isReservationQueue(info.queueName, settings))
        info.reservationId = info.queueName + info.jobId.substr(withoutServer(info.jobId).size());
    info.submissionTime = attributes.time("ctime");
    job.tag = activityOfTask(tagIn(attributes.text("Output_Path"), info.ownerName), indexIn(info.jobId));
    job.wallTime = attributes.duration("Resource_List.walltime");
    applyJobState(attributes.text("job_state"), job);
    const Standing standing{info.nativeState, attributes.count("substate"), attributes.text("Hold_Types"),
                            attributes.text("comment")};
    info.cause = causeOf(standing);
    if (info.cause == Cause::Dependency) info.dependencies = excerpt(attributes.text("depend"), 200);
    if (info.cause == Cause::Moved) info.reason = "it was moved to " + excerpt(info.queueName);
    if (info.nativeState == "S" && standing.comment.starts_with("Not Running")) info.reason = standing.comment;
    if (hasEndedElsewhere(standing)) {
        job.phase = Phase::Ended;
        info.jobStatus = JobStatus::Done;
        if (standing.substate == kTerminated) info.outcome = Outcome::Failed;
        return job;  // this server has no more of its run than that it is over
    }
    // A reservation's queue is started when the reservation begins.
    if (info.cause == Cause::QueueClosed && !info.reservationId.empty()) info.cause = Cause::Unstated;
    // Without history, a subjob that has ended is listed with its array's times, and nothing of its own run.
    if (info.nativeState == "X" && !attributes.has("Exit_status")) {
        if (standing.substate == kTerminated) info.outcome = Outcome::Cancelled;
        return job;
    }
    if (info.jobStatus == JobStatus::Pending) {
        info.reason = reasonToWait(attributes, job);
        info.estStartTime = attributes.time(info.nativeState == "W" ? "Execution_Time" : "estimated.start_time");
    } else {
        addRun(attributes, job);
    }
    return job;
}

}  // namespace gridgate::pbs
