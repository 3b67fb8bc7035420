// The route at /jobs/ID/diagnose/NAME. In ARC these are the server's own files about a job; here they are written when
// they are asked for. Those that have no counterpart here, such as acl, are not found, which no client minds.
#include "model/url.h"
#include "service/arc/activity.h"
#include "service/arc/message.h"

namespace gridgate::arc {
namespace {

// What happened to each run, and then what `gridgate why` says of the latest.
std::string history(const Message& message, const api::RunDetails& run) {
    std::string text;
    for (const std::string& activity : run.runs) {
        text += fmt::format("Activity {}\n", activity);
        for (const LoggedEvent& each : message.api.monitoring.events(message.call, activity).events)
            text += fmt::format("{} {}\n", formatTime(each.time), oneLine(each.text));
    }
    const Explanation why = message.api.monitoring.explain(message.call, run.job.activityId);
    text += fmt::format("\nDiagnosis: {}\n", why.diagnosis);
    for (const std::string& line : why.evidence) text += oneLine(line) + "\n";
    return why.advice.empty() ? text : fmt::format("{}Advice: {}\n", text, oneLine(why.advice));
}

// A line NAME=VALUE for each member of the job's record.
std::string facts(const Json& record) {
    std::string text;
    for (const auto& member : record.items()) {
        if (member.key() == kAttributes) continue;
        for (const Json& value : member.value())
            text += fmt::format("{}={}\n", member.key(), oneLine(value.get<std::string>()));
    }
    return text;
}

std::string stagedFiles(const JobRequest& request, bool wantsInputs) {
    std::string text;
    for (const StagedFile& staged : request.staging) {
        const std::optional<Remote>& remote = wantsInputs ? staged.source : staged.target;
        if (remote || (wantsInputs && staged.isInput()))
            text += fmt::format("{}{}\n", oneLine(staged.file.text), remote ? " " + showable(remote->url) : "");
    }
    return text;
}

std::optional<std::string> textOf(const Message& message, const std::string& id, const std::string& name) {
    const api::RunDetails run = message.api.runs.describe(message.call, id);
    if (name == "errors") return history(message, run);
    if (name == "description" && !run.request.arc.original.empty()) return run.request.arc.original;
    if (name == "status") return stateOf(run.job) + "\n";
    if (name == "failed" && !failureOf(run.job).empty()) return failureOf(run.job) + "\n";
    if (name == "local" || name == "diag") return facts(activityOf(id, run));
    if (name == "xml") return xmlTextOf("ComputingActivity", activityOf(id, run));
    if (name == "input" || name == "output") return stagedFiles(run.request, name == "input");
    return std::nullopt;
}

}  // namespace

// DIRAC offers to take gzip, but would save it as it came.
http::Step getDiagnosis(const Message& message) {
    const std::string& name = message.parts.at(1);
    std::optional<std::string> text = textOf(message, message.parts.at(0), name);
    if (!text) fail(ErrorKind::NotFound, "the job has no diagnose file {}", excerpt(name));
    http::Response response{.body = std::move(*text), .mayCompress = false};
    if (name == "xml") response.contentType = kXmlType;
    return response;
}

}  // namespace gridgate::arc
