#include "gridgate/bes/client.h"

#include <openssl/rand.h>

#include <array>
#include <thread>

#include "gridgate/bes/codec.h"
#include "gridgate/bes/literal_xml.h"

namespace gridgate::bes {
namespace {

namespace wsdl = gridgate_wsdl;

constexpr std::chrono::seconds kPauseWhenWaitIsRefused(2);

// The two halves of an operation's generated stub.
template <class Request, class Response>
struct Operation {
    int (*send)(soap*, const char* endpoint, const char* action, Request*);
    int (*receive)(soap*, Response&);

    HttpReply post(Connection& connection, Request request, std::chrono::seconds wait = {}) const {
        const EncodedRequest encoded =
            encode([&](soap* context) { return send(context, kNoEndpoint, nullptr, &request); });
        return connection.post(encoded.envelope, {encoded.action, wait});
    }

    Response read(const Connection& connection, const HttpReply& reply) const {
        Response response;
        decode(reply, connection.url(), [&](soap* context) { return receive(context, response); });
        return response;
    }

    Response call(Connection& connection, const Request& request = {}) const {
        return read(connection, post(connection, request));
    }
};

template <class Request, class Response>
Operation(int (*)(soap*, const char*, const char*, Request*), int (*)(soap*, Response&))
    -> Operation<Request, Response>;

#define GRIDGATE_OPERATION(Name) (Operation{wsdl::soap_send___port__##Name, wsdl::soap_recv___port__##Name})

std::string keyOrRandom(const std::string& key) {
    if (!key.empty()) return key;
    std::array<unsigned char, 16> bytes{};
    if (RAND_bytes(bytes.data(), bytes.size()) != 1) throw Error("cannot make up a key: there are no random numbers");
    std::string hex;
    for (const unsigned char byte : bytes) hex += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    return hex;
}

std::string idIn(const wsdl::wsa__EndpointReferenceType& reference) {
    std::string id = reference.Address.substr(reference.Address.rfind('/') + 1);
    if (id.empty()) throw ReplyError("the reply has no ActivityIdentifier");
    return id;
}

// An activity's address ends in its id, and the service goes by that alone.
wsdl::wsa__EndpointReferenceType referenceTo(const Connection& connection, const std::string& id) {
    const std::string& url = connection.url();
    wsdl::wsa__EndpointReferenceType reference;
    reference.Address = url.substr(0, url.find_last_not_of('/') + 1) + "/activities/" + id;
    return reference;
}

template <class Request>
Request requestAbout(const Connection& connection, const Ids& ids) {
    Request request;
    for (const std::string& id : ids) request.ActivityIdentifier.push_back(referenceTo(connection, id));
    return request;
}

wsdl::ctl__OneActivityType requestAboutOne(const Connection& connection, const std::string& id) {
    wsdl::ctl__OneActivityType request;
    request.ActivityIdentifier = referenceTo(connection, id);
    return request;
}

// gSOAP does not insist on the elements that a schema requires.
template <class T>
const T& required(const std::shared_ptr<T>& part, const char* name) {
    if (!part) throw ReplyError(std::string("the reply has no ") + name);
    return *part;
}

void checkOneForEach(const Ids& ids, size_t answers) {
    if (answers == ids.size()) return;
    throw ReplyError("the reply is about " + std::to_string(answers) + " activities, but the request was about " +
                     std::to_string(ids.size()));
}

// Pairs each id with its Response. `fill(response, result)` adds what is particular to the operation.
template <class Result, class Reply, class Fill>
std::vector<Result> resultsIn(const Reply& reply, const Ids& ids, const Fill& fill) {
    checkOneForEach(ids, reply.Response.size());
    std::vector<Result> results(ids.size());
    for (size_t i = 0; i < ids.size(); ++i) {
        const auto& response = required(reply.Response[i], "Response");
        results[i].id = ids[i];
        if (response.Fault) results[i].fault = faultFrom(*response.Fault);
        fill(response, results[i]);
    }
    return results;
}

void setStatus(const std::shared_ptr<ActivityStatus>& status, ActivityResult& result) {
    if (status || !result.fault) result.status = required(status, "ActivityStatus");
}

std::vector<ActivityResult> statusesIn(const wsdl::ctl__ResponseListType& reply, const Ids& ids) {
    return resultsIn<ActivityResult>(reply, ids, [](const wsdl::ctl__ResponseType& response, ActivityResult& result) {
        setStatus(response.bes__ActivityStatus, result);
    });
}

std::vector<ActivityResult> control(
    const Operation<wsdl::ctl__ActivityListType, wsdl::ctl__ResponseListType>& operation, Connection& connection,
    const Ids& ids) {
    return statusesIn(operation.call(connection, requestAbout<wsdl::ctl__ActivityListType>(connection, ids)), ids);
}

}  // namespace

std::string Client::createActivity(std::string_view jsdl, const std::string& key) {
    wsdl::bes__CreateActivityType request;
    request.ActivityDocument.__any = embeddable(jsdl);
    request.ActivityDocument.IdempotentActivityID = keyOrRandom(key);
    return idIn(GRIDGATE_OPERATION(CreateActivity).call(connection_, request).ActivityIdentifier);
}

std::string Client::rerunActivity(const std::string& id, bool onlyFailed, const std::string& key) {
    wsdl::_ctl__RerunActivity request;
    request.ActivityIdentifier = referenceTo(connection_, id);
    request.Failed = onlyFailed;
    request.IdempotentActivityID = keyOrRandom(key);
    return idIn(GRIDGATE_OPERATION(RerunActivity).call(connection_, request).ActivityIdentifier);
}

std::vector<ActivityResult> Client::getActivityStatuses(const Ids& ids) {
    const auto request = requestAbout<wsdl::bes__GetActivityStatusesType>(connection_, ids);
    return resultsIn<ActivityResult>(
        GRIDGATE_OPERATION(GetActivityStatuses).call(connection_, request), ids,
        [](const auto& response, ActivityResult& result) { setStatus(response.ActivityStatus, result); });
}

// A service that has no room for another waiting request still answers one that does not wait.
std::vector<ActivityResult> Client::waitForActivities(const Ids& ids, std::chrono::seconds timeout) {
    const auto operation = GRIDGATE_OPERATION(WaitForActivities);
    auto request = requestAbout<wsdl::_ctl__WaitForActivities>(connection_, ids);
    request.Timeout = timeout.count();
    HttpReply reply = operation.post(connection_, request, timeout);
    if (reply.isBusy && timeout.count() > 0) {
        std::this_thread::sleep_for(std::min(timeout, kPauseWhenWaitIsRefused));
        request.Timeout = 0;
        reply = operation.post(connection_, request);
    }
    return statusesIn(operation.read(connection_, reply), ids);
}

std::vector<DocumentResult> Client::getActivityDocuments(const Ids& ids) {
    const auto operation = GRIDGATE_OPERATION(GetActivityDocuments);
    const HttpReply reply =
        operation.post(connection_, requestAbout<wsdl::bes__GetActivityDocumentsType>(connection_, ids));
    auto results = resultsIn<DocumentResult>(operation.read(connection_, reply), ids, [](const auto&, auto&) {});
    std::vector<std::string> documents = jobDefinitionsIn(reply.body);
    checkOneForEach(ids, documents.size());
    for (size_t i = 0; i < results.size(); ++i) results[i].jsdl = std::move(documents[i]);
    return results;
}

Translation Client::translate(std::string_view document) {
    wsdl::_ctl__Translate request;
    request.__any = embeddable(document);
    return GRIDGATE_OPERATION(Translate).call(connection_, request);
}

StartEstimate Client::estimateStart(std::string_view jsdl, const std::string& key) {
    wsdl::_ctl__EstimateStart request;
    request.__any = embeddable(jsdl);
    if (!key.empty()) request.IdempotentActivityID = key;
    return GRIDGATE_OPERATION(EstimateStart).call(connection_, request);
}

std::vector<TerminateResult> Client::terminateActivities(const Ids& ids) {
    const auto request = requestAbout<wsdl::bes__TerminateActivitiesType>(connection_, ids);
    return resultsIn<TerminateResult>(GRIDGATE_OPERATION(TerminateActivities).call(connection_, request), ids,
                                      [](const auto&, auto&) {});
}

std::vector<ActivityResult> Client::deleteActivities(const Ids& ids) {
    return control(GRIDGATE_OPERATION(DeleteActivities), connection_, ids);
}

std::vector<ActivityResult> Client::holdActivities(const Ids& ids) {
    return control(GRIDGATE_OPERATION(HoldActivities), connection_, ids);
}

std::vector<ActivityResult> Client::releaseActivities(const Ids& ids) {
    return control(GRIDGATE_OPERATION(ReleaseActivities), connection_, ids);
}

std::vector<ActivityResult> Client::suspendActivities(const Ids& ids) {
    return control(GRIDGATE_OPERATION(SuspendActivities), connection_, ids);
}

std::vector<ActivityResult> Client::resumeActivities(const Ids& ids) {
    return control(GRIDGATE_OPERATION(ResumeActivities), connection_, ids);
}

std::vector<ActivityResult> Client::yieldActivities(const Ids& ids, const YieldTerms& terms) {
    auto request = requestAbout<wsdl::_ctl__YieldActivities>(connection_, ids);
    if (!terms.forActivity.empty()) request.For = referenceTo(connection_, terms.forActivity);
    if (terms.grace) request.Grace = terms.grace->count();
    return statusesIn(GRIDGATE_OPERATION(YieldActivities).call(connection_, request), ids);
}

ReservationInfo Client::createReservation(std::string_view ardl, const std::string& key) {
    wsdl::_ardl__CreateReservation request;
    request.__any = embeddable(ardl);
    request.IdempotentActivityID = keyOrRandom(key);
    return required(GRIDGATE_OPERATION(CreateReservation).call(connection_, request).info__ReservationInfo,
                    "ReservationInfo");
}

Availability Client::getAvailability(std::string_view ardl, std::optional<time_t> from, std::optional<time_t> until) {
    wsdl::_ardl__GetAvailability request;
    request.__any = embeddable(ardl);
    request.From = from;
    request.Until = until;
    return GRIDGATE_OPERATION(GetAvailability).call(connection_, request);
}

ReservationInfo Client::changeReservation(const ReservationChange& change) {
    return required(GRIDGATE_OPERATION(ChangeReservation).call(connection_, change).info__ReservationInfo,
                    "ReservationInfo");
}

ReservationInfo Client::cancelReservation(const std::string& id, bool force) {
    wsdl::_ardl__CancelReservation request;
    request.ReservationID = id;
    request.Force = force;
    return required(GRIDGATE_OPERATION(CancelReservation).call(connection_, request).info__ReservationInfo,
                    "ReservationInfo");
}

HostList Client::getHostInfo(const Filter& filter) {
    return GRIDGATE_OPERATION(GetHostInfo).call(connection_, filter);
}

JobList Client::getJobInfo(const JobFilter& filter) {
    const auto operation = GRIDGATE_OPERATION(GetJobInfo);
    return operation.read(connection_,
                          operation.post(connection_, filter, std::chrono::seconds(filter.Wait.value_or(0))));
}

QueueList Client::getQueueInfo(const Filter& filter) {
    return GRIDGATE_OPERATION(GetQueueInfo).call(connection_, filter);
}

ReservationList Client::getReservationInfo(const Filter& filter) {
    return GRIDGATE_OPERATION(GetReservationInfo).call(connection_, filter);
}

UsagePage Client::getUsage(const UsageQuery& query) {
    return GRIDGATE_OPERATION(GetUsage).call(connection_, query);
}

Explanation Client::explainActivity(const std::string& id) {
    return GRIDGATE_OPERATION(ExplainActivity).call(connection_, requestAboutOne(connection_, id));
}

EventLog Client::getActivityEvents(const std::string& id) {
    return GRIDGATE_OPERATION(GetActivityEvents).call(connection_, requestAboutOne(connection_, id));
}

Health Client::getHealth() {
    return GRIDGATE_OPERATION(GetHealth).call(connection_);
}

FactoryAttributes Client::getFactoryAttributes(const BasicFilter& filter) {
    wsdl::bes__GetFactoryAttributesDocumentType request;
    request.BasicFilter = std::make_shared<BasicFilter>(filter);
    return required(
        GRIDGATE_OPERATION(GetFactoryAttributesDocument).call(connection_, request).FactoryResourceAttributesDocument,
        "FactoryResourceAttributesDocument");
}

void Client::stopAcceptingNewActivities() {
    GRIDGATE_OPERATION(StopAcceptingNewActivities).call(connection_);
}

void Client::startAcceptingNewActivities() {
    GRIDGATE_OPERATION(StartAcceptingNewActivities).call(connection_);
}

}  // namespace gridgate::bes
