// One request to the JSON and file routes as the code of a route sees it, and the list of that code. Private to this
// folder.
//
// Each function reads its arguments from the request, calls the API, and gives the response. If it throws an Error, the
// caller gets {"Error": "..."} instead.
#pragma once

#include "service/api/api.h"
#include "service/http/exchange.h"
#include "service/rest/front_end.h"

namespace gridgate::rest {

struct Message {
    const FrontEnd::Site& site;
    const api::Api& api;
    api::Call& call;
    const http::Request& request;
    Strings parts;     // the texts that the route's "{}" and "*" stood for
    std::string pass;  // if the caller was admitted by one
};

http::Response errorResponse(int status, const std::string& message);

// In json_routes.cpp.
http::Step getList(const Message& message, api::InfoKind kind);
http::Step getUsage(const Message& message);
http::Step getHealth(const Message& message);
http::Step getWhy(const Message& message);
http::Step getEvents(const Message& message);
http::Step getMetrics(const Message& message);
http::Step getGlue2(const Message& message);
http::Step getPass(const Message& message);

// In file_routes.cpp.
http::Step getFile(const Message& message);
http::Step putFile(const Message& message);
http::Step getOutput(const Message& message, Stream stream);
http::Step getScript(const Message& message);

// In browser.cpp.
http::Step getDashboardFile(const Message& message);

}  // namespace gridgate::rest
