// One request to the JSON and file routes as the code of a route sees it, and the list of that code. Private to this
// folder.
//
// Each function reads its arguments from the request, calls the API, and gives the response. If it throws an Error, the
// caller gets that as JSON instead. A function that takes a record of query.h refuses any other parameter.
#pragma once

#include "model/json.h"
#include "service/api/api.h"
#include "service/http/exchange.h"
#include "service/rest/bodies.h"
#include "service/rest/front_end.h"
#include "service/rest/query.h"

namespace gridgate::rest {

constexpr const char* kEventStreamType = "text/event-stream";
constexpr const char* kArchiveType = "application/x-tar";
constexpr const char* kFileType = "application/octet-stream";

struct Message {
    const FrontEnd::Site& site;
    const api::Api& api;
    api::Call& call;
    const http::Request& request;
    Strings parts;     // the texts that stood for {id} and {path} in the route
    std::string pass;  // if the caller was admitted by one

    // The step that reads the body, and hands it to `then`. A caller without the operation's rights is refused first,
    // and is spared sending it. The Message lasts until the request has been answered.
    http::Step withBody(api::Operation operation, std::function<http::Step(const std::string&)> then) const;

    // For a body that may be JSON or XML. Throws a WrongMediaType Error if it is said to be neither.
    bool hasXmlBody() const;
    xml::Element parseXml(const std::string& body) const;
};

// A record that stands by itself, as it would in a list.
template <Record T>
http::Response recordResponse(const T& record, int status = 200) {
    return {status, http::kJsonType, toJson(record).dump() + "\n"};
}

// A reply that has its lists even when they are empty.
template <Record Reply>
http::Response jsonResponse(const Reply& reply, int status = 200) {
    return {status, http::kJsonType, toJsonText(reply)};
}

// In job_routes.cpp.
http::Step postJobs(const Message& message, const NoQuery& query);
http::Step postJobsOnTrial(const Message& message, const NoQuery& query);
http::Step postEstimate(const Message& message, const NoQuery& query);
http::Step getJob(const Message& message, const JobQuery& query);
http::Step getJsdl(const Message& message, const NoQuery& query);
http::Step deleteJob(const Message& message, const NoQuery& query);
http::Step postAction(const Message& message, const NoQuery& query, Action action);
http::Step postRerun(const Message& message, const RerunQuery& query);
http::Step postActionOnMany(const Message& message, const NoQuery& query);

// In reservation_routes.cpp.
http::Step postReservation(const Message& message, const NoQuery& query);
http::Step postReservationOnTrial(const Message& message, const NoQuery& query);
http::Step getReservation(const Message& message, const NoQuery& query);
http::Step patchReservation(const Message& message, const NoQuery& query);
http::Step getAvailability(const Message& message, const AvailabilityQuery& query);
http::Step postAvailability(const Message& message, const Span& query);
http::Step deleteReservation(const Message& message, const CancelQuery& query);

// In list_routes.cpp.
http::Step getList(const Message& message, const ListQuery& query, api::InfoKind kind);
http::Step getJobList(const Message& message, const JobListQuery& query);
http::Step getEventStream(const Message& message, const EventsQuery& query);

// In site_routes.cpp.
http::Step getUsage(const Message& message, const UsageQuery& query);
http::Step getOffer(const Message& message, const NoQuery& query);
http::Step getHealth(const Message& message);
http::Step getWhy(const Message& message);
http::Step getEvents(const Message& message);
http::Step getMetrics(const Message& message);
http::Step getGlue2(const Message& message);
http::Step getPass(const Message& message);

// In admin_routes.cpp.
http::Step postAcceptance(const Message& message, const NoQuery& query, bool isAccepting);
http::Step getBans(const Message& message, const NoQuery& query);
http::Step postBan(const Message& message, const NoQuery& query);
http::Step postUnban(const Message& message, const NoQuery& query);
http::Step getLeases(const Message& message, const NoQuery& query);
http::Step postFree(const Message& message, const NoQuery& query);
http::Step getBackup(const Message& message, const NoQuery& query);
http::Step postReload(const Message& message, const NoQuery& query);
http::Step postProxyRequest(const Message& message, const NoQuery& query);
http::Step putDelegation(const Message& message, const NoQuery& query);
http::Step getDelegation(const Message& message, const NoQuery& query);
http::Step deleteDelegation(const Message& message, const NoQuery& query);

// In file_routes.cpp.
http::Step getFile(const Message& message);
http::Step putFile(const Message& message, const UploadQuery& query);
http::Step deleteFile(const Message& message, const NoQuery& query);
http::Step getArchive(const Message& message, const ArchiveQuery& query);
http::Step getOutput(const Message& message, Stream stream);
http::Step getScript(const Message& message);

// In browsing_routes.cpp.
http::Step postTicket(const Message& message, const NoQuery& query, TicketKind kind);
http::Step deleteSession(const Message& message, const NoQuery& query);
http::Step getSearch(const Message& message, const SearchQuery& query);
http::Step getHistory(const Message& message, const SpanQuery& query);
http::Step getUsageTotals(const Message& message, const SpanQuery& query);

// In browser.cpp.
http::Step getDashboardFile(const Message& message);

}  // namespace gridgate::rest
