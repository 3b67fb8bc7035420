// The commands that say why jobs are where they are, and the one that makes them yield.
#include <thread>

#include "client/commands.h"
#include "client/names.h"
#include "client/table.h"
#include "client/terminal.h"
#include "client/time_flags.h"
#include "model/health.h"
#include "protocol/namespaces.h"

namespace gridgate::client {
namespace {

template <Record Reply>
int show(const Reply& reply, const std::string& operation, ListFormat format, std::string (*forPeople)(const Reply&)) {
    fmt::print("{}", format == ListFormat::Table ? forPeople(reply)
                                                 : documentOf(reply, format, operation, protocol::kControl));
    return 0;
}

std::string sentence(std::string_view text) {
    return oneLine(text) + (text.ends_with('.') || text.ends_with('?') ? "" : ".");
}

std::string wordsOf(const Explanation& explanation) {
    const auto& [activity, job] = std::tie(explanation.activityId, explanation.jobId);
    const std::string name = activity.empty() ? "job " + job
                             : job.empty()    ? activity
                                              : fmt::format("{} (job {})", activity, job);
    std::string text = fmt::format("{} is {}: {}{}\n", oneLine(name), nameOf(explanation.subState),
                                   oneLine(explanation.diagnosis), explanation.stuck ? ", stuck" : "");
    text += fmt::format("  {} {}\n", sentence(explanation.evidence.at(0)), oneLine(explanation.advice));
    for (size_t i = 1; i < explanation.evidence.size(); ++i)
        text += fmt::format("  {}\n", oneLine(explanation.evidence[i]));
    if (!explanation.repair.empty()) text += fmt::format("  {}\n", oneLine(explanation.repair));
    return text + (explanation.stale ? "  the scheduler is not answering, so this may be out of date\n" : "");
}

std::string wordsOf(const EventLog& log) {
    std::string text;
    for (const auto& [time, line] : log.events) text += fmt::format("{}  {}\n", localTime(time), oneLine(line));
    return text;
}

std::string wordsOf(const HealthSummary& summary) {
    std::string text = summary.mode == HealthMode::off
                           ? "jobs are not examined, since health.mode is off\n"
                           : fmt::format("{} unfinished, {} stuck; the mode is {}\n", summary.unfinished, summary.stuck,
                                         nameOf(summary.mode));
    if (summary.stale) text += "the scheduler is not answering; this is as of " + localTime(summary.timestamp) + "\n";
    if (!summary.draining.empty())
        text += oneLine("draining, and taking no new work: " + join(summary.draining, ", ")) + "\n";
    if (!summary.groups.empty()) {
        text += "\n" + tableOf(summary.groups, {{"DIAGNOSIS", "Diagnosis"},
                                                {"JOBS", "Count"},
                                                {"STUCK", "Stuck"},
                                                {"EXAMPLE", "Example"},
                                                {"EVIDENCE", "Evidence"},
                                                {"REPAIR", "Repair"}});
    }
    if (!summary.hosts.empty()) {
        text +=
            "\n" +
            tableOf(summary.hosts,
                    {{"HOST", "HostName"}, {"DIAGNOSIS", "Diagnosis"}, {"EVIDENCE", "Evidence"}, {"REPAIR", "Repair"}});
    }
    if (!summary.deliveryFailure.empty())
        text += fmt::format("\nundelivered messages: {}; {}\n", summary.undelivered.value_or(0),
                            oneLine(summary.deliveryFailure));
    return text;
}

// False if it failed, which has then been said.
bool awaitYield(Service& service, const std::string& id) {
    const ProgressLine progress;
    while (true) {
        const Explanation now = service.explain(id);
        if (now.yield == YieldStage::Failed || (now.subState == SubState::Ended && !now.yield)) {
            note(fmt::format("gridgate: activity {} did not yield: {}", id, join(now.evidence, "; ")));
            return false;
        }
        if (!now.yield || now.yield == YieldStage::Held) return true;
        progress.show(fmt::format("{} {}", id, now.evidence.at(0)));
        std::this_thread::sleep_for(Milliseconds(250));
    }
}

}  // namespace

int why(const ServiceAddress& address, const std::string& id, ListFormat format) {
    Service service(address);
    Explanation explanation = service.explain(activityFor(service, id));
    // The advice may have a command to type, which must go to the same site.
    if (const std::string own = explanation.activityId; !own.empty()) {
        const std::vector<std::string_view> parts = split(explanation.advice, own);
        explanation.advice = join(Strings(parts.begin(), parts.end()), address.qualified(own));
        explanation.activityId = address.qualified(own);
    }
    return show<Explanation>(explanation, "ExplainActivity", format, wordsOf);
}

int events(const ServiceAddress& address, const std::string& id, ListFormat format) {
    Service service(address);
    return show<EventLog>(service.events(activityFor(service, id)), "GetActivityEvents", format, wordsOf);
}

int health(const ServiceAddress& address, ListFormat format) {
    return show<HealthSummary>(Service(address).health(), "GetHealth", format, wordsOf);
}

int yield(const ServiceAddress& address, const Strings& ids, const YieldOptions& options) {
    const std::optional<Milliseconds> grace = options.grace == "0" ? Milliseconds(0) : durationIn(options.grace);
    if (!grace && !options.grace.empty())
        fail(ErrorKind::Invalid, "--grace is \"{}\"; give a duration such as 90s or 5m, or 0", excerpt(options.grace));
    Service service(address);
    const std::vector<ActivityAnswer> answers =
        service.yield(activitiesFor(service, ids), options.other.empty() ? "" : activityFor(service, options.other),
                      grace ? std::optional(std::chrono::ceil<Seconds>(*grace)) : std::nullopt);
    noteIfInterrupted("gridgate: the service goes on with it; gridgate why shows how far it has come");
    int exitStatus = 0;
    for (const ActivityAnswer& answer : answers) {
        if (answer.error) report(*answer.error);
        if (answer.error || !awaitYield(service, answer.id)) exitStatus = 1;
    }
    return exitStatus;
}

}  // namespace gridgate::client
