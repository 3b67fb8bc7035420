// The routes that make jobs, read one, and act on them.
#include "forms/json_jobs.h"
#include "service/rest/message.h"
#include "xml/writer.h"

namespace gridgate::rest {
namespace {

// Reads the body, and calls `use` with its jobs and with whether they came as a list.
http::Step withJobs(const Message& message, api::Operation operation,
                    std::function<http::Response(const jsdl::Batch&, bool isList)> use) {
    message.call.authorise(operation);
    const bool isXml = message.hasXmlBody();
    return message.withBody(operation, [&message, isXml, use = std::move(use)](const std::string& body) {
        if (!isXml) {
            const forms::JsonJobs jobs = forms::readJsonJobs(body, message.site.nesting);
            return use(jobs.batch, jobs.isList);
        }
        const xml::Element definition = message.parseXml(body);
        return xml::locatingProblems(definition, [&] { return use(jsdl::Batch::of(definition), false); });
    });
}

http::Response responseTo(const api::ActivityAnswers& answers) {
    const auto& [job, error] = answers.at(0);
    if (error) throw Error(*error);
    return recordResponse(job.value());
}

http::Response responseToNew(const Message& message, const JobInfo& job) {
    http::Response response = recordResponse(job, 201);
    response.headers.push_back(fmt::format("Location: {}v1/jobs/{}", message.site.url, job.activityId));
    return response;
}

api::Operation operationOf(Action action) {
    constexpr std::pair<Action, api::Operation> kOperations[] = {
        {Action::Cancel, api::Operation::TerminateActivities}, {Action::Hold, api::Operation::HoldActivities},
        {Action::Release, api::Operation::ReleaseActivities},  {Action::Suspend, api::Operation::SuspendActivities},
        {Action::Resume, api::Operation::ResumeActivities},    {Action::Yield, api::Operation::YieldActivities},
        {Action::Delete, api::Operation::DeleteActivities}};
    return lookUp(kOperations, action).value();
}

api::ActivityAnswers act(const Message& message, const ActionBody& asked) {
    const api::Activities& activities = message.api.activities;
    switch (asked.action) {
    case Action::Cancel: return activities.cancel(message.call, asked.ids);
    case Action::Hold: return activities.move(message.call, JobAction::Hold, asked.ids);
    case Action::Release: return activities.move(message.call, JobAction::Release, asked.ids);
    case Action::Suspend: return activities.move(message.call, JobAction::Suspend, asked.ids);
    case Action::Resume: return activities.move(message.call, JobAction::Resume, asked.ids);
    case Action::Yield: return activities.yield(message.call, asked.ids, asked.yield.terms);
    case Action::Delete: break;
    }
    return activities.remove(message.call, asked.ids);
}

// Only a yield has terms, so `others` are all that the body may have for any other action.
void readTerms(const forms::JsonValue& body, Strings others, ActionBody& asked) {
    if (asked.action == Action::Yield) others.insert(others.end(), {"For", "Grace"});
    body.checkMembers(others);
    if (const auto other = body.member("For")) asked.yield.terms.forJob = other->text();
    if (const auto grace = body.member("Grace")) asked.yield.terms.grace = grace->duration();
}

ActionBody actionIn(const forms::JsonValue& body) {
    body.checkMembers({"Action", "IDs", "For", "Grace"});
    const std::string actions = "it must be one of " + join(namesOf(Action{}), ", ");
    const std::optional<forms::JsonValue> name = body.member("Action");
    const std::optional<forms::JsonValue> ids = body.member("IDs");
    if (!name) body.rejectLackOf("Action", actions);
    if (!ids) body.rejectLackOf("IDs", "it must be a list of activity ids");
    const std::optional<Action> action = parseName<Action>(name->text());
    if (!action) name->reject(fmt::format("is \"{}\"; {}", excerpt(name->text()), actions));

    ActionBody asked;
    asked.action = *action;
    for (const forms::JsonValue& id : ids->items()) asked.ids.push_back(id.text());
    readTerms(body, {"Action", "IDs"}, asked);
    return asked;
}

}  // namespace

http::Step postJobs(const Message& message, const NoQuery& /*query*/) {
    return withJobs(message, api::Operation::CreateActivity, [&message](const jsdl::Batch& batch, bool isList) {
        const NewJobs made{message.api.activities.create(message.call, batch, message.request.idempotencyKey())};
        return isList ? jsonResponse(made, 201) : responseToNew(message, made.jobs.front());
    });
}

http::Step postRerun(const Message& message, const RerunQuery& query) {
    return message.withBody(api::Operation::RerunActivity, [&message, query](const std::string& body) {
        const forms::JsonTree tree = forms::parseJson(trim(body).empty() ? "{}" : body, message.site.nesting);
        const forms::JsonValue terms(tree, "this request");
        terms.checkMembers({"Failed"});
        const bool onlyFailed = query.onlyFailed || (terms.member("Failed") && terms.member("Failed")->flag());
        return responseToNew(message, message.api.activities.rerun(message.call, message.parts.at(0), onlyFailed,
                                                                   message.request.idempotencyKey()));
    });
}

http::Step postJobsOnTrial(const Message& message, const NoQuery& /*query*/) {
    return withJobs(message, api::Operation::Translate, [&message](const jsdl::Batch& batch, bool /*isList*/) {
        return jsonResponse(message.api.activities.translate(message.call, batch));
    });
}

http::Step postEstimate(const Message& message, const NoQuery& /*query*/) {
    return withJobs(message, api::Operation::EstimateStart, [&message](const jsdl::Batch& batch, bool /*isList*/) {
        return jsonResponse(message.api.activities.estimate(message.call, batch, message.request.idempotencyKey()));
    });
}

http::Step getJob(const Message& message, const JobQuery& query) {
    const api::Activities& activities = message.api.activities;
    if (!query.wait) return responseTo(activities.statuses(message.call, message.parts));
    const api::ActivityWait wait = activities.wait(message.call, message.parts, *query.wait, message.request.wake);
    return http::Suspend{wait.longest, wait.isOver, [&message, answers = wait.answers] {
                             message.call.restartClock();
                             return responseTo(answers());
                         }};
}

http::Step getJsdl(const Message& message, const NoQuery& /*query*/) {
    http::Response response{.contentType = "application/xml"};
    const auto write = [&](const api::ActivityAnswer& answer, const xml::Element* definition) {
        if (answer.error) throw Error(*answer.error);
        response.body = xml::serialise(*definition) + "\n";
    };
    message.api.activities.documents(message.call, message.parts, write);
    return response;
}

http::Step deleteJob(const Message& message, const NoQuery& /*query*/) {
    return responseTo(message.api.activities.remove(message.call, message.parts));
}

http::Step postAction(const Message& message, const NoQuery& /*query*/, Action action) {
    return message.withBody(operationOf(action), [&message, action](const std::string& body) {
        ActionBody asked{action, message.parts, {}};
        if (!trim(body).empty()) {
            const forms::JsonTree tree = forms::parseJson(body, message.site.nesting);
            readTerms({tree, "this request"}, {}, asked);
        }
        return responseTo(act(message, asked));
    });
}

// The action is in the body, so its rights can be checked only once that has come.
http::Step postActionOnMany(const Message& message, const NoQuery& /*query*/) {
    return http::ReadBody{[&message](const std::string& body) {
        message.call.restartClock();
        const forms::JsonTree tree = forms::parseJson(body, message.site.nesting);
        const ActionBody asked = actionIn({tree, "this request"});
        message.call.describe(fmt::format("{} ({})", message.request.summary(), nameOf(asked.action)));
        ActionResults reply;
        for (api::ActivityAnswer& answer : act(message, asked)) {
            reply.results.push_back({excerpt(asked.ids.at(reply.results.size())), std::move(answer.job),
                                     answer.error ? std::optional(ErrorDocument::of(*answer.error)) : std::nullopt});
        }
        return jsonResponse(reply);
    }};
}

}  // namespace gridgate::rest
