#include "service/arc/activity.h"

namespace gridgate::arc {
namespace {

constexpr const char* kGlue = "http://schemas.ogf.org/glue/2009/03/spec_2.0_r1";

// clang-format off
constexpr std::pair<SubState, std::string_view> kStates[] = {
    {SubState::Accepted,      "ACCEPTED"},
    {SubState::AwaitingFiles, "PREPARING"},
    {SubState::StagingIn,     "PREPARING"},
    {SubState::Submitting,    "SUBMITTING"},
    {SubState::Queued,        "QUEUING"},
    {SubState::Held,          "HELD"},
    {SubState::Running,       "RUNNING"},
    {SubState::Suspended,     "OTHER"},
    {SubState::StagingOut,    "FINISHING"},
    {SubState::Cancelling,    "KILLING"},
};
// clang-format on

// Adds a member unless its value is unknown.
template <class T>
void add(Json& record, const char* name, const T& value) {
    if (isAbsent(value)) return;
    const Json json = toJson(value);
    record[name] = json.is_number() ? Json(json.dump()) : json;
}

// HTCondor takes a job with an exit code for one that has run to its end, and holds any other, showing its Error.
std::optional<int64_t> exitCodeOf(const JobInfo& job) {
    return job.outcome == Outcome::Succeeded || job.outcome == Outcome::Failed ? job.exitCode : std::nullopt;
}

// ARC counts a wall time once for each slot.
void addTimes(Json& record, const JobInfo& job) {
    const int64_t slots = job.requestedCpus.value_or(1);
    if (job.requestedWallTime) add(record, "RequestedTotalWallTime", *job.requestedWallTime * slots);
    if (job.startTime && job.endTime) add(record, "UsedTotalWallTime", (*job.endTime - *job.startTime) * slots);
    add(record, "UsedTotalCPUTime", job.cpuTime);
    add(record, "SubmissionTime", job.submissionTime);
    add(record, "StartTime", job.startTime);
    add(record, "ComputingManagerEndTime", job.endTime);
    if (job.outcome) add(record, "EndTime", job.endTime);
    add(record, "WorkingAreaEraseTime", job.expiryTime);
}

}  // namespace

std::string stateOf(SubState state, std::optional<Outcome> outcome) {
    if (state != SubState::Ended) return std::string(lookUp(kStates, state).value());
    return outcome == Outcome::Succeeded ? "FINISHED" : outcome == Outcome::Cancelled ? "KILLED" : "FAILED";
}

Strings statesIn(std::string_view list) {
    static const Strings known = words(
        "ACCEPTING ACCEPTED PREPARING PREPARED SUBMITTING QUEUING RUNNING HELD EXITINGLRMS OTHER EXECUTED FINISHING "
        "FINISHED FAILED KILLING KILLED WIPED");
    Strings states;
    for (const std::string_view name : split(list, ",")) {
        const auto isIt = [&](const std::string& each) { return equalIgnoringCase(each, trim(name)); };
        const auto found = std::ranges::find_if(known, isIt);
        if (found != known.end()) states.push_back(*found);
        if (found == known.end() && !trim(name).empty())
            fail(ErrorKind::Invalid, "there is no state {}; use one of: {}", excerpt(name), join(known, ", "));
    }
    return states;
}

std::string failureOf(const JobInfo& job) {
    if (job.outcome.value_or(Outcome::Succeeded) == Outcome::Succeeded) return "";
    if (job.reason.empty() && job.exitCode) return fmt::format("Failed: it ended with exit code {}", *job.exitCode);
    return oneLine(
        join(job.reason.empty() ? Strings{nameOf(*job.outcome)} : Strings{nameOf(*job.outcome), job.reason}, ": "));
}

Json activityOf(const std::string& id, const api::RunDetails& run) {
    const JobInfo& job = run.job;
    const Program& program = run.request.program;
    const auto nameOr = [](const Word& file, const char* usual) { return file.text.empty() ? usual : file.text; };
    Strings environments;
    for (const WantedEnvironment& each : run.request.environments) environments.push_back(each.name);

    Json record = {{kAttributes, {{"xmlns", kGlue}, {"BaseType", "Activity"}}}};
    add(record, "ID", "urn:gridgate:activity:" + job.activityId);
    add(record, "Name", job.jobName);
    add(record, "Type", std::string("single"));
    add(record, "IDFromEndpoint", "urn:idfe:" + id);
    add(record, "LocalIDFromManager", job.jobId);
    add(record, "State", Strings{"arcrest:" + stateOf(job), "bes:" + nameOf(job.activityState.value())});
    if (run.mayRestart)
        add(record, "RestartState", Strings{"arcrest:ACCEPTED"});  // arcresume passes over a job without it
    add(record, "ExitCode", exitCodeOf(job));
    add(record, "Error", failureOf(job));
    add(record, "UserDomain", job.vo);
    add(record, "Owner", job.identity);
    add(record, "LocalOwner", job.ownerName);
    add(record, "RequestedSlots", job.requestedCpus);
    add(record, "RequestedApplicationEnvironment", environments);
    add(record, "StdIn", nameOr(program.input, "/dev/null"));
    add(record, "StdOut", nameOr(program.output, "stdout"));
    add(record, "StdErr", nameOr(program.error, "stderr"));
    add(record, "LogDir", run.request.arc.logFolder);
    add(record, "ExecutionNode", job.executionHosts);
    add(record, "Queue", job.queueName);
    if (job.memUsage) add(record, "UsedMainMemory", job.memUsage->count / kKiB);
    addTimes(record, job);
    add(record, "ProxyExpirationTime", run.proxyExpiry);
    if (!job.outcome) add(record, "OtherMessages", oneLine(job.reason));
    return record;
}

}  // namespace gridgate::arc
