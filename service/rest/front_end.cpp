#include "service/rest/front_end.h"

#include "model/json.h"
#include "service/rest/browser.h"
#include "service/rest/message.h"
#include "system/log.h"

namespace gridgate::rest {
namespace {

using api::InfoKind;

struct Resource {
    std::string_view method;
    std::string_view pattern;
    std::string_view label;  // in the metrics, after the method
    http::Step (*serve)(const Message&);
};

template <auto function, auto argument>
http::Step with(const Message& message) {
    return function(message, argument);
}

constexpr Resource kResources[] = {
    {"GET", "/", "/", getDashboardFile},
    {"GET", "/dashboard/*", "/", getDashboardFile},
    {"GET", "/metrics", "/metrics", getMetrics},
    {"GET", "/glue2", "/glue2", getGlue2},
    {"GET", "/v1/dashboard", "/v1/dashboard", getPass},
    {"GET", "/v1/health", "/v1/health", getHealth},
    {"GET", "/v1/usage", "/v1/usage", getUsage},
    {"GET", "/v1/hosts", "/v1/hosts", with<getList, InfoKind::hosts>},
    {"GET", "/v1/jobs", "/v1/jobs", with<getList, InfoKind::jobs>},
    {"GET", "/v1/queues", "/v1/queues", with<getList, InfoKind::queues>},
    {"GET", "/v1/reservations", "/v1/reservations", with<getList, InfoKind::reservations>},
    {"GET", "/v1/jobs/{}/why", "/v1/jobs/ID/why", getWhy},
    {"GET", "/v1/jobs/{}/events", "/v1/jobs/ID/events", getEvents},
    {"GET", "/v1/jobs/{}/script", "/v1/jobs/ID/script", getScript},
    {"GET", "/v1/jobs/{}/stdout", "/v1/jobs/ID/stdout", with<getOutput, Stream::Output>},
    {"GET", "/v1/jobs/{}/stderr", "/v1/jobs/ID/stderr", with<getOutput, Stream::Error>},
    {"GET", "/v1/jobs/{}/files/*", "/v1/jobs/ID/files", getFile},
    {"PUT", "/v1/jobs/{}/files/*", "/v1/jobs/ID/files", putFile},
};

int statusFor(ErrorKind kind) {
    switch (kind) {
    case ErrorKind::NotAuthorized: return 401;
    case ErrorKind::Forbidden: return 403;
    case ErrorKind::NotFound:
    case ErrorKind::UnknownActivity: return 404;
    case ErrorKind::TooLarge: return 413;
    case ErrorKind::Unavailable: return 503;
    default: return 400;
    }
}

void authenticate(Message& message) {
    message.pass = passIn(message.request, message.site);
    if (message.pass.empty()) {
        message.call.authenticate(message.request.secrets);
    } else {
        message.call.authenticateByPass(message.pass);
    }
}

// A request that is audited, and whose failures are worded as JSON.
class JsonExchange : public http::Exchange {
public:
    using Serve = std::function<http::Step(Message&)>;

    JsonExchange(const FrontEnd::Site& site, const api::Api& api, const http::Request& request, Strings parts,
                 Serve serve)
        : call_(api.gate, *request.peer, request.summary()),
          message_{site, api, call_, request, std::move(parts), ""},
          serve_(std::move(serve)) {}

    http::Step begin() override { return serve_(message_); }

    http::Response refuse(const std::exception& failure) override {
        const auto* error = dynamic_cast<const Error*>(&failure);
        const std::string text = error != nullptr ? error->what() : fmt::format("internal error: {}", failure.what());
        if (error == nullptr) log::error("{} failed: {}", message_.request.summary(), text);
        call_.noteFailure(text);
        return errorResponse(error != nullptr ? statusFor(error->kind()) : 500, text);
    }

private:
    api::Call call_;
    Message message_;
    const Serve serve_;
};

// /healthz is for load balancers, so it needs no credentials, and is not audited.
class HealthzExchange : public http::Exchange {
public:
    explicit HealthzExchange(const api::Api& api) : api_(api) {}

    http::Step begin() override {
        std::string lines;
        for (const Trouble& trouble : api_.administration.troubles()) lines += oneLine(trouble.text) + "\n";
        return lines.empty() ? http::Response{.body = std::string("ok\n")}
                             : http::Response{.status = 503, .body = lines};
    }

    http::Response refuse(const std::exception& error) override {
        return errorResponse(dynamic_cast<const Error*>(&error) != nullptr ? 400 : 500, error.what());
    }

private:
    const api::Api& api_;
};

}  // namespace

http::Response errorResponse(int status, const std::string& message) {
    return {status, http::kJsonType, Json{{"Error", toJson(message)}}.dump() + "\n"};
}

std::vector<http::Route> FrontEnd::routes() const {
    std::vector<http::Route> routes = {{"GET", "/healthz", [this](const http::Request&, const Strings&) {
                                            return std::make_unique<HealthzExchange>(api_);
                                        }}};
    for (const Resource& resource : kResources) {
        // A GET that fails counts as "other", so that a stranger's requests do not show as failures of a route.
        const auto serve = [&resource](Message& message) {
            const std::string label = fmt::format("{} {}", resource.method, resource.label);
            if (!message.request.onlyReads()) message.call.label(label);
            authenticate(message);
            http::Step step = resource.serve(message);
            message.call.label(label);
            return step;
        };
        routes.push_back({std::string(resource.method), std::string(resource.pattern),
                          [this, serve](const http::Request& request, Strings parts) {
                              return std::make_unique<JsonExchange>(site_, api_, request, std::move(parts), serve);
                          }});
    }
    return routes;
}

std::unique_ptr<http::Exchange> FrontEnd::unrouted(const http::Request& request, Strings methods) const {
    const auto serve = [methods = std::move(methods)](Message& message) -> http::Step {
        constexpr std::string_view kJsonRoutes = "/v1/";
        const http::Request& request = message.request;
        const std::string hint = "SOAP goes by POST to /, and /?wsdl describes it";
        if (!methods.empty()) {
            const std::string text = fmt::format("there is no route {}; this path takes {}. {}", request.summary(),
                                                 join(methods, ", "), hint);
            message.call.noteFailure(text);
            http::Response response = errorResponse(405, text);
            response.headers.push_back("Allow: " + join(methods, ", "));
            return response;
        }
        if (request.onlyReads() && request.path.starts_with(kJsonRoutes)) {
            authenticate(message);
            // The names of the four lists may be in any letter case.
            if (const auto kind = parseName<InfoKind>(request.path.substr(kJsonRoutes.size()))) {
                http::Step list = getList(message, *kind);
                message.call.label("GET " + lowerCase(request.path));
                return list;
            }
        }
        fail(ErrorKind::NotFound, "there is no route {}; {}", request.summary(), hint);
    };
    return std::make_unique<JsonExchange>(site_, api_, request, Strings(), serve);
}

std::unique_ptr<http::Exchange> FrontEnd::refusalOfOtherSites(const http::Request& request) const {
    const std::string origin = request.header("origin");
    if (request.onlyReads() || origin.empty() || origin.ends_with("://" + request.header("host"))) return nullptr;
    return std::make_unique<JsonExchange>(site_, api_, request, Strings(), [origin](Message&) -> http::Step {
        fail(ErrorKind::Forbidden, "a page of {} may not make this request", excerpt(origin));
    });
}

}  // namespace gridgate::rest
