// The operations on activities: those of OGSA-BES, and ours that answer in the same way.
#include "jsdl/credentials.h"
#include "jsdl/namespaces.h"
#include "protocol/activity.h"
#include "protocol/fault.h"
#include "protocol/record_xml.h"
#include "service/core/job_listing.h"
#include "service/core/reservation_rights.h"
#include "service/soap/call.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

constexpr Seconds kDefaultWait(60);
constexpr Seconds kLongestWait(3600);
constexpr Seconds kLongestGrace(86400);

struct Identifiers {
    Strings addresses;
    Strings ids;
};

Identifiers readIdentifiers(const Call& call, std::vector<xml::Rule> rules = {}) {
    Identifiers identifiers;
    const auto add = [&](const xml::Element& reference) {
        identifiers.addresses.push_back(reference.childText("Address"));
        identifiers.ids.push_back(activityId(identifiers.addresses.back()));
    };
    rules.push_back({.name = "ActivityIdentifier", .read = add, .repeats = true, .emptyMatters = true});
    call.read(call.body, {{{call.body.uri, kFactory}, rules}});
    return identifiers;
}

using Action = std::function<std::vector<JobAnswer>(const Strings& ids)>;

// Acts on the caller's own jobs, and writes one Response for each identifier: the identifier, what `writeResult` adds,
// and any fault.
void respond(const Call& call, const std::string& prefix, const Identifiers& identifiers, const Action& action,
             const std::function<void(JobAnswer&)>& writeResult) {
    std::vector<JobAnswer> answers = call.core.control().onBehalfOf(call.caller, identifiers.ids, action);
    for (size_t i = 0; i < answers.size(); ++i) {
        JobAnswer& answer = answers[i];
        writeReference(call.out.open(prefix + "Response"), prefix + "ActivityIdentifier", identifiers.addresses[i]);
        writeResult(answer);
        if (answer.error) {
            const JobInfo info = answer.job ? infoOf(*answer.job) : JobInfo{};
            writeFault(call.out, prefix + "Fault", *answer.error, call.dialect, answer.job ? &info : nullptr);
        }
        call.out.close();
        call.audit.objects.push_back({excerpt(identifiers.ids[i]), answer.error ? answer.error->what() : kAuditOk});
    }
}

void respondWithStatuses(const Call& call, const std::string& prefix, const Identifiers& identifiers,
                         const Action& action) {
    respond(call, prefix, identifiers, action, [&](const JobAnswer& answer) {
        if (answer.job) writeActivityStatus(call.out, currentInfoOf(call.core.context(), *answer.job));
    });
}

std::string soleId(const Call& call) {
    const Identifiers identifiers = readIdentifiers(call);
    if (identifiers.ids.size() != 1) call.body.reject("needs one ActivityIdentifier");
    call.audit.objects = {{excerpt(identifiers.ids[0])}};
    return identifiers.ids[0];
}

Action looking(const Call& call) {
    return [&call](const Strings& ids) { return call.core.control().look(ids); };
}

}  // namespace

void createActivity(const Call& call) {
    const xml::Element* document = nullptr;
    call.read(call.body, {{{kFactory}, {embedded("ActivityDocument", document)}}});
    if (document == nullptr) call.body.reject("needs an ActivityDocument");

    const xml::Element* definition = nullptr;
    std::string key;
    const xml::Element* keyElement = document->child("IdempotentActivityID");
    call.read(*document, {{{jsdl::kJsdl}, {embedded("JobDefinition", definition)}},
                          {{keyElement != nullptr ? keyElement->uri : kControl},
                           {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    if (definition == nullptr) document->reject("needs a JobDefinition");

    const JobPtr job = call.core.intake().accept(call.caller, *definition, call.idempotencyKey(key));
    call.audit.objects = {{job->id}};
    writeReference(call.out, "bes:ActivityIdentifier", activityAddress(call.url, job->id));
}

void getActivityStatuses(const Call& call) {
    const Identifiers identifiers = readIdentifiers(call);
    respondWithStatuses(call, "bes:", identifiers, looking(call));
}

void terminateActivities(const Call& call) {
    const Identifiers identifiers = readIdentifiers(call);
    respond(
        call, "bes:", identifiers,
        [&](const Strings& ids) { return call.core.control().cancel(ids, "it was cancelled on request"); },
        [&](const JobAnswer& answer) { call.out.leaf(call.dialect.terminated, answer.error ? "false" : "true"); });
}

void getActivityDocuments(const Call& call) {
    const Identifiers identifiers = readIdentifiers(call);
    respond(call, "bes:", identifiers, looking(call), [&](JobAnswer& answer) {
        try {
            if (answer.job)
                call.out.copyAs(jsdl::withoutCredentials(call.core.context().documents.definitionOf(*answer.job)),
                                kFactory, "JobDefinition");
        } catch (const Error& error) {
            answer.error = error;
        }
    });
}

void moveActivities(const Call& call, JobAction action) {
    if (call.core.context().backend.capabilities().operatorActions.contains(action)) {
        requireOperator(call.core.context(), call.body.name);
        call.caller.require(Right::Suspend);
    }
    const Identifiers identifiers = readIdentifiers(call);
    respondWithStatuses(call, "ctl:", identifiers,
                        [&](const Strings& ids) { return call.core.control().move(action, ids); });
}

void yieldActivities(const Call& call) {
    Yield terms{call.core.context().settings.health.yieldGrace};
    const auto readGrace = [&](const xml::Element& element) {
        terms.grace = Seconds(xml::wholeNumber(element));
        if (terms.grace > kLongestGrace) element.reject("must be at most {} seconds", kLongestGrace.count());
    };
    const auto readOther = [&](const xml::Element& reference) {
        terms.forJob = activityId(reference.childText("Address"));
        if (terms.forJob.empty()) reference.reject("needs the Address of an activity");
    };
    const Identifiers identifiers =
        readIdentifiers(call, {{.name = "For", .read = readOther, .emptyMatters = true}, {"Grace", readGrace}});
    respondWithStatuses(call, "ctl:", identifiers,
                        [&](const Strings& ids) { return call.core.yielder().ask(call.caller, ids, terms); });
}

void explainActivity(const Call& call) {
    writeMembers(call.out, call.core.health().explain(call.caller, soleId(call)));
}

void getActivityEvents(const Call& call) {
    writeMembers(call.out, call.core.health().events(call.caller, soleId(call)));
}

void getHealth(const Call& call) {
    call.read(call.body, {});
    writeMembers(call.out, call.core.health().summary(call.caller));
}

void waitForActivities(const Call& call) {
    Seconds timeout = kDefaultWait;
    const auto readTimeout = [&](const xml::Element& element) {
        timeout = Seconds(xml::wholeNumber(element));
        if (timeout > kLongestWait)
            element.reject("must be at most {} seconds; call again to wait on", kLongestWait.count());
    };
    const Identifiers identifiers = readIdentifiers(call, {{"Timeout", readTimeout}});
    respondWithStatuses(call, "ctl:", identifiers, [&](const Strings& ids) {
        return call.core.control().wait(ids, timeout, {call.request.beginWaiting, call.request.isAbandoned});
    });
}

void translate(const Call& call) {
    if (call.body.children.size() != 1) call.body.reject("needs one JobDefinition or ReservationDefinition");
    const xml::Element& definition = call.body.children.front();
    const std::string text = definition.name == "ReservationDefinition"
                                 ? call.core.reservations().preview(call.caller, definition)
                                 : call.core.intake().preview(call.caller, definition);
    call.out.leaf("ctl:Backend", call.core.context().backend.capabilities().name).leaf("ctl:Text", text);
}

}  // namespace gridgate::soap
