// The routes at /jobs. Every action is answered with 201, since arcstat and HTCondor take no other status. The reply
// has an entry for each job in the order asked, with a status of its own.
#include "forms/arc_request.h"
#include "forms/json_value.h"
#include "service/arc/activity.h"
#include "service/arc/message.h"
#include "xml/parser.h"

namespace gridgate::arc {
namespace {

// DIRAC takes only a status above 400 for a failure.
constexpr int kRefused = 500;
constexpr int kCannotRestart = 505;

Json entry(int status, const std::string& reason, const std::string& id) {
    Json tree = {{"status-code", std::to_string(status)}, {"reason", oneLine(reason)}};
    if (!id.empty()) tree["id"] = wellFormed(id);
    return tree;
}

Json failedEntry(const Error& error, const std::string& id, int status = kRefused) {
    return entry(error.kind() == ErrorKind::UnknownActivity ? 404 : status, error.what(), id);
}

Strings idsInXml(const xml::Element& root) {
    if (root.name != "jobs") root.reject("is no list of jobs; send <jobs><job><id>ID</id></job></jobs>");
    Strings ids;
    for (const xml::Element& job : root.children) {
        if (job.name != "job" || job.child("id") == nullptr) job.reject("must be a job with an id");
        ids.push_back(job.childText("id"));
    }
    return ids;
}

// HTCondor posts a list back as it got it, so a job may have other members.
Strings idsInJson(const forms::JsonTree& tree) {
    const forms::JsonValue request(tree, "the request");
    request.checkMembers({"job"});
    const std::optional<forms::JsonValue> jobs = request.member("job");
    Strings ids;
    if (!jobs) return ids;
    for (const forms::JsonValue& job : tree.at("job").is_object() ? std::vector{*jobs} : jobs->items()) {
        const std::optional<forms::JsonValue> id = job.member("id");
        if (!id) job.rejectLackOf("id", "");
        ids.push_back(id->text());
    }
    return ids;
}

using Act = std::function<void(const Strings& ids, Json& entries)>;

http::Step onJobs(const Message& message, api::Operation operation, Act act) {
    return message.withBody(operation, [&message, act = std::move(act)](const std::string& body) {
        const int64_t nesting = message.settings.limits.nesting;
        const std::string_view text = trim(withoutByteOrderMark(body));
        const Strings ids = text.empty()            ? Strings()
                            : text.starts_with('<') ? idsInXml(xml::parse(text, {.nesting = nesting}))
                                                    : idsInJson(forms::parseJson(text, nesting));
        Json entries = Json::array();
        act(ids, entries);
        return message.reply("jobs", {{"job", std::move(entries)}}, 201);
    });
}

// For an action that adds one member to each entry. An unknown job gets `blank` there.
http::Step withDetails(const Message& message, const char* member, const Json& blank,
                       Json (*valueOf)(const std::string& id, const api::RunDetails&)) {
    return onJobs(message, api::Operation::GetActivityDocuments, [=, &message](const Strings& ids, Json& entries) {
        message.api.runs.describe(message.call, ids, [&](const std::string& id, const auto& answer) {
            const auto* run = std::get_if<api::RunDetails>(&answer);
            entries.push_back(run != nullptr ? entry(200, "OK", id) : failedEntry(std::get<Error>(answer), id));
            entries.back()[member] = run != nullptr ? valueOf(id, *run) : blank;
        });
    });
}

int64_t countIn(const Message& message, std::string_view name, int64_t most, int64_t usual) {
    const std::optional<std::string> text = message.parameter(name);
    const int64_t count = text ? parseNumber(*text).value_or(0) : usual;
    if (count < 1 || count > most) fail(ErrorKind::Invalid, "{} must be a number from 1 to {}", name, most);
    return count;
}

// With an idempotency key the jobs are taken together or not at all, since a repeat must find them all.
api::ActivityAnswers submit(const Message& message, const jsdl::Batch& batch, int64_t least) {
    const std::string key = message.request.idempotencyKey();
    if (key.empty()) return message.api.activities.createEach(message.call, batch, least);
    api::ActivityAnswers answers;
    for (JobInfo& job : message.api.activities.create(message.call, batch, key)) answers.push_back({std::move(job)});
    return answers;
}

// HTCondor shows the reason of an entry, but not that of a whole request. So even a syntax error is told in an entry.
api::ActivityAnswers answersTo(const Message& message, const std::string& body) {
    const int64_t copies = countIn(message, "instances", jsdl::kLargestBatch, 1);
    const int64_t least = countIn(message, "instances_min", copies, 1);
    const forms::ArcTerms terms{message.settings.arcIgnored, message.settings.limits.nesting,
                                message.parameter("queue").value_or(""),
                                message.parameter("delegation_id").value_or("")};
    int64_t jobs = 1;
    try {
        const jsdl::Batch sent = forms::readArcRequest(body, terms);
        jobs = sent.size;
        if (copies == 1) return submit(message, sent, 1);
        if (jobs > 1) fail(ErrorKind::Invalid, "instances is for a request with one job");
        // The reply has only the copies that were made, or else why none was.
        api::ActivityAnswers answers =
            submit(message, {copies, [&](int64_t, const auto& use) { sent.with(0, use); }}, least);
        answers.resize(
            std::max<size_t>(std::ranges::count_if(answers, [](const auto& each) { return !each.error; }), 1));
        return answers;
    } catch (const Error& error) {
        message.call.noteFailure(error.what());
        return api::ActivityAnswers(jobs, {.error = error});
    }
}

}  // namespace

http::Step listJobs(const Message& message) {
    const std::optional<std::string> wanted = message.parameter("state");
    const Strings states = wanted ? statesIn(*wanted) : Strings();
    Json entries = Json::array();
    for (const auto& [id, subState, outcome] : message.api.runs.list(message.call)) {
        const std::string state = stateOf(subState, outcome);
        if (!wanted) entries.push_back({{"id", id}});
        if (isAmong(state, states)) entries.push_back({{"id", id}, {"state", state}});
    }
    return message.reply("jobs", {{"job", std::move(entries)}});
}

http::Step createJobs(const Message& message) {
    return message.withBody(api::Operation::CreateActivity, [&message](const std::string& body) {
        if (!forms::isArcRequest(body))
            fail(ErrorKind::Malformed,
                 "the body is neither ADL, which starts with <, nor xRSL, which starts with & or +");
        Json entries = Json::array();
        for (const auto& [job, error] : answersTo(message, body)) {
            entries.push_back(job ? entry(201, "Created", job->activityId) : entry(kRefused, error.value().what(), ""));
            if (job) entries.back()["state"] = "ACCEPTING";
        }
        return message.reply("jobs", {{"job", std::move(entries)}}, 201);
    });
}

// HTCondor and DIRAC need a state in every entry.
http::Step tellStates(const Message& message) {
    return onJobs(message, api::Operation::GetActivityStatuses, [&message](const Strings& ids, Json& entries) {
        const Strings runs = message.api.runs.latest(message.call.caller(), ids);
        for (const auto& [job, error] : message.api.activities.statuses(message.call, runs)) {
            const std::string& id = ids[entries.size()];
            entries.push_back(job ? entry(200, "OK", id) : failedEntry(error.value(), id));
            entries.back()["state"] = job ? stateOf(*job) : "None";
        }
    });
}

http::Step describeJobs(const Message& message) {
    return withDetails(message, "info_document", "", [](const std::string& id, const api::RunDetails& run) {
        return Json{{"ComputingActivity", activityOf(id, run)}};
    });
}

http::Step tellDelegations(const Message& message) {
    return withDetails(message, "delegation_id", Json::array(), [](const std::string&, const api::RunDetails& run) {
        return run.request.delegation.empty() ? Json::array() : Json::array({run.request.delegation});
    });
}

// To kill a job that has ended is no error in ARC, and condor_rm counts on that.
http::Step killJobs(const Message& message) {
    return onJobs(message, api::Operation::TerminateActivities, [&message](const Strings& ids, Json& entries) {
        const Strings runs = message.api.runs.latest(message.call.caller(), ids);
        for (const auto& [job, error] : message.api.activities.cancel(message.call, runs)) {
            const std::string& id = ids[entries.size()];
            entries.push_back(job ? entry(202, error ? error->what() : "Queued for killing", id)
                                  : failedEntry(error.value(), id));
        }
    });
}

http::Step cleanJobs(const Message& message) {
    return onJobs(message, api::Operation::DeleteActivities, [&message](const Strings& ids, Json& entries) {
        for (const std::optional<Error>& error : message.api.runs.remove(message.call, ids)) {
            const std::string& id = ids[entries.size()];
            entries.push_back(error ? failedEntry(*error, id) : entry(202, "Queued for cleaning", id));
        }
    });
}

http::Step restartJobs(const Message& message) {
    return onJobs(message, api::Operation::RerunActivity, [&message](const Strings& ids, Json& entries) {
        for (const std::optional<Error>& error : message.api.runs.restart(message.call, ids)) {
            const std::string& id = ids[entries.size()];
            entries.push_back(error ? failedEntry(*error, id, kCannotRestart)
                                    : entry(202, "Queued for restarting", id));
        }
    });
}

}  // namespace gridgate::arc
