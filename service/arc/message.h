// One request to ARC's interface as the code of a route sees it, and the list of that code. Private to this folder.
//
// Each function reads its arguments from the request, calls the API, and gives the response. If it throws an Error, the
// caller gets the text of that instead.
#pragma once

#include "service/api/api.h"
#include "service/arc/trees.h"
#include "service/http/exchange.h"

namespace gridgate::arc {

struct Message {
    const Settings& settings;
    const api::Api& api;
    api::Call& call;
    const http::Request& request;
    std::string_view version;
    Strings parts;  // the texts that stood for "{}" and "*" in the route

    std::optional<std::string> parameter(std::string_view name) const;

    // The step that reads the body, and hands it to `then`. A caller without the operation's rights is refused first.
    // Clients label their bodies wrongly or not at all, so Content-Type is not looked at.
    http::Step withBody(api::Operation operation, std::function<http::Step(const std::string&)> then) const;

    bool wantsJson() const;

    // The tree as JSON, or as XML under that root.
    http::Response reply(std::string_view root, const Json& tree, int status = 200) const;
};

constexpr const char* kXmlType = "application/xml";

// In job_routes.cpp.
http::Step listJobs(const Message& message);
http::Step createJobs(const Message& message);
http::Step tellStates(const Message& message);
http::Step describeJobs(const Message& message);
http::Step killJobs(const Message& message);
http::Step cleanJobs(const Message& message);
http::Step restartJobs(const Message& message);
http::Step tellDelegations(const Message& message);

// In session_routes.cpp.
http::Step getFile(const Message& message);
http::Step putFile(const Message& message);
http::Step deleteFile(const Message& message);
http::Step findProperties(const Message& message);

// In diagnose_routes.cpp.
http::Step getDiagnosis(const Message& message);

// In site_routes.cpp.
http::Step getInfo(const Message& message);
http::Step listDelegations(const Message& message);
http::Step beginDelegation(const Message& message);
http::Step completeDelegation(const Message& message);
http::Step getDelegation(const Message& message);
http::Step deleteDelegation(const Message& message);

}  // namespace gridgate::arc
