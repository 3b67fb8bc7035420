// The operations on activities: those of OGSA-BES, and ours that answer in the same way.
#include "jsdl/namespaces.h"
#include "protocol/activity.h"
#include "protocol/fault.h"
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

constexpr Seconds kDefaultWait(60);

struct Identifiers {
    Strings addresses;
    Strings ids;
};

Identifiers readIdentifiers(const Message& message, std::vector<xml::Rule> rules = {}) {
    Identifiers identifiers;
    const auto add = [&](const xml::Element& reference) {
        identifiers.addresses.push_back(reference.childText("Address"));
        identifiers.ids.push_back(activityId(identifiers.addresses.back()));
    };
    rules.push_back({.name = "ActivityIdentifier", .read = add, .repeats = true, .emptyMatters = true});
    message.read(message.body, {{{message.body.uri, kFactory}, rules}});
    return identifiers;
}

// One Response element: the identifier as the caller wrote it, what `writeResult` adds, and any fault.
void writeResponse(Message& message, const std::string& prefix, const std::string& address,
                   const api::ActivityAnswer& answer, const std::function<void()>& writeResult) {
    writeReference(message.out.open(prefix + "Response"), prefix + "ActivityIdentifier", address);
    writeResult();
    if (answer.error)
        writeFault(message.out, prefix + "Fault", *answer.error, message.dialect, answer.job ? &*answer.job : nullptr);
    message.out.close();
}

void writeStatuses(Message& message, const std::string& prefix, const Identifiers& identifiers,
                   const api::ActivityAnswers& answers) {
    for (size_t i = 0; i < answers.size(); ++i) {
        writeResponse(message, prefix, identifiers.addresses[i], answers[i], [&] {
            if (answers[i].job) writeActivityStatus(message.out, *answers[i].job);
        });
    }
}

std::string soleId(const Message& message, std::vector<xml::Rule> rules = {}) {
    const Identifiers identifiers = readIdentifiers(message, std::move(rules));
    if (identifiers.ids.size() != 1) message.body.reject("needs one ActivityIdentifier");
    return identifiers.ids[0];
}

}  // namespace

void createActivity(Message& message) {
    const xml::Element* document = nullptr;
    message.read(message.body, {{{kFactory}, {embedded("ActivityDocument", document)}}});
    if (document == nullptr) message.body.reject("needs an ActivityDocument");

    const xml::Element* definition = nullptr;
    std::string key;
    const xml::Element* keyElement = document->child("IdempotentActivityID");
    message.read(*document, {{{jsdl::kJsdl}, {embedded("JobDefinition", definition)}},
                             {{keyElement != nullptr ? keyElement->uri : kControl},
                              {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    if (definition == nullptr) document->reject("needs a JobDefinition");

    const std::string id =
        message.api.activities.create(message.call, jsdl::Batch::of(*definition), message.idempotencyKey(key))
            .front()
            .activityId;
    writeReference(message.out, "bes:ActivityIdentifier", activityAddress(message.url, id));
}

void getActivityStatuses(Message& message) {
    const Identifiers identifiers = readIdentifiers(message);
    writeStatuses(message, "bes:", identifiers, message.api.activities.statuses(message.call, identifiers.ids));
}

void terminateActivities(Message& message) {
    const Identifiers identifiers = readIdentifiers(message);
    const api::ActivityAnswers answers = message.api.activities.cancel(message.call, identifiers.ids);
    for (size_t i = 0; i < answers.size(); ++i) {
        writeResponse(message, "bes:", identifiers.addresses[i], answers[i],
                      [&] { message.out.leaf(message.dialect.terminated, answers[i].error ? "false" : "true"); });
    }
}

void getActivityDocuments(Message& message) {
    const Identifiers identifiers = readIdentifiers(message);
    auto address = identifiers.addresses.begin();
    const auto write = [&](const api::ActivityAnswer& answer, const xml::Element* definition) {
        writeResponse(message, "bes:", *address++, answer, [&] {
            if (definition != nullptr) message.out.copyAs(*definition, kFactory, "JobDefinition");
        });
    };
    message.api.activities.documents(message.call, identifiers.ids, write);
}

void deleteActivities(Message& message) {
    const Identifiers identifiers = readIdentifiers(message);
    writeStatuses(message, "ctl:", identifiers, message.api.activities.remove(message.call, identifiers.ids));
}

void moveActivities(Message& message, JobAction action) {
    const Identifiers identifiers = readIdentifiers(message);
    writeStatuses(message, "ctl:", identifiers, message.api.activities.move(message.call, action, identifiers.ids));
}

void yieldActivities(Message& message) {
    api::YieldTerms terms;
    const auto readGrace = [&](const xml::Element& element) {
        terms.grace = Seconds(xml::wholeNumber(element));
        if (terms.grace > api::kLongestGrace) element.reject("must be at most {} seconds", api::kLongestGrace.count());
    };
    const auto readOther = [&](const xml::Element& reference) {
        terms.forJob = activityId(reference.childText("Address"));
        if (terms.forJob.empty()) reference.reject("needs the Address of an activity");
    };
    const Identifiers identifiers =
        readIdentifiers(message, {{.name = "For", .read = readOther, .emptyMatters = true}, {"Grace", readGrace}});
    writeStatuses(message, "ctl:", identifiers, message.api.activities.yield(message.call, identifiers.ids, terms));
}

void rerunActivity(Message& message) {
    bool onlyFailed = false;
    std::string key;
    const std::string id = soleId(message, {{"Failed", xml::into(onlyFailed, xml::boolean)},
                                            {"IdempotentActivityID", xml::into(key, xml::token)}});
    const JobInfo made = message.api.activities.rerun(message.call, id, onlyFailed, message.idempotencyKey(key));
    writeReference(message.out, "ctl:ActivityIdentifier", activityAddress(message.url, made.activityId));
}

void explainActivity(Message& message) {
    writeMembers(message.out, message.api.monitoring.explain(message.call, soleId(message)));
}

void getActivityEvents(Message& message) {
    writeMembers(message.out, message.api.monitoring.events(message.call, soleId(message)));
}

void waitForActivities(Message& message) {
    Seconds timeout = kDefaultWait;
    const auto readTimeout = [&](const xml::Element& element) {
        timeout = Seconds(xml::wholeNumber(element));
        if (timeout > api::kLongestWait)
            element.reject("must be at most {} seconds; call again to wait on", api::kLongestWait.count());
    };
    const Identifiers identifiers = readIdentifiers(message, {{"Timeout", readTimeout}});
    const api::ActivityWait wait =
        message.api.activities.wait(message.call, identifiers.ids, timeout, message.request.wake);
    message.pause = {wait.longest, wait.isOver, [&message, identifiers, answers = wait.answers] {
                         writeStatuses(message, "ctl:", identifiers, answers());
                     }};
}

void translate(Message& message) {
    if (message.body.children.size() != 1) message.body.reject("needs one JobDefinition or ReservationDefinition");
    const xml::Element& definition = message.body.children.front();
    const api::Translation translation =
        definition.name == "ReservationDefinition"
            ? message.api.reservations.translate(message.call, definition)
            : message.api.activities.translate(message.call, jsdl::Batch::of(definition));
    message.out.leaf("ctl:Backend", translation.backend).leaf("ctl:Text", translation.text);
}

void estimateStart(Message& message) {
    const xml::Element* definition = message.body.child("JobDefinition");
    if (definition == nullptr) message.body.reject("needs a JobDefinition");
    std::string key;
    message.read(message.body, {{{definition->uri}, {embedded("JobDefinition", definition)}},
                                {{kControl}, {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    writeMembers(message.out, message.api.activities.estimate(message.call, jsdl::Batch::of(*definition),
                                                              message.idempotencyKey(key)));
}

}  // namespace gridgate::soap
