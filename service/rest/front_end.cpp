#include "service/rest/front_end.h"

#include "service/rest/browser.h"
#include "service/rest/resources.h"

namespace gridgate::rest {
namespace {

std::string replaced(std::string_view text, std::string_view part, std::string_view by) {
    const std::vector<std::string_view> around = split(text, part);
    return join(Strings(around.begin(), around.end()), by);
}

std::string patternOf(const Resource& resource) {
    return replaced(replaced(resource.path, "{id}", "{}"), "{path}", "*");
}

// Its name in the metrics. All the dashboard's files count as its page.
std::string labelOf(const Resource& resource) {
    const std::string path = replaced(replaced(resource.path, "{id}", "ID"), "/{path}", "");
    return fmt::format("{} {}", resource.method, path == "/dashboard" ? "/" : path);
}

http::Response responseTo(const Error& error) {
    return http::errorResponse(http::statusFor(error.kind()), error);
}

void authenticate(Message& message) {
    const http::Request& request = message.request;
    const bool isSigningIn = request.method == "POST" && request.path == kSessionPath;
    if (const std::string link = request.header(kLinkHeader); isSigningIn && !link.empty())
        return message.call.authenticateByTicket(TicketKind::Link, link);
    if (const std::string session = request.header(kSessionHeader); !session.empty())
        return message.call.authenticateByTicket(TicketKind::Session, session);
    message.pass = passIn(request, message.site);
    if (message.pass.empty()) {
        message.call.authenticate(request.secrets);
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
        const Error error = http::errorFrom(failure, message_.request);
        call_.noteFailure(error.what());
        const bool isStranger = error.kind() == ErrorKind::NotAuthorized || error.kind() == ErrorKind::Forbidden;
        return isStranger && isVisit(message_.request) ? dashboardFile("index.html") : responseTo(error);
    }

private:
    api::Call call_;
    Message message_;
    const Serve serve_;
};

// A request that needs no credentials, and is not audited.
class PublicExchange : public http::Exchange {
public:
    PublicExchange(const http::Request& request, std::function<http::Response()> answer)
        : request_(request), answer_(std::move(answer)) {}

    http::Step begin() override { return answer_(); }
    http::Response refuse(const std::exception& failure) override {
        return responseTo(http::errorFrom(failure, request_));
    }

private:
    const http::Request& request_;
    const std::function<http::Response()> answer_;
};

http::Route publicRoute(std::string path, std::function<http::Response()> answer) {
    return {"GET", std::move(path), [answer = std::move(answer)](const http::Request& request, const Strings&) {
                return std::make_unique<PublicExchange>(request, answer);
            }};
}

}  // namespace

// For load balancers.
http::Response FrontEnd::healthz() const {
    std::string lines;
    for (const Trouble& trouble : api_.administration.troubles()) lines += oneLine(trouble.text) + "\n";
    return lines.empty() ? http::Response{.body = std::string("ok\n")} : http::Response{.status = 503, .body = lines};
}

// Few clients ask for it, so the first call puts it together.
http::Response FrontEnd::openApi() const {
    std::call_once(describing_, [&] { description_ = std::make_shared<const SharedText>(openApiFor(site_.url)); });
    return {.contentType = http::kJsonType, .body = description_};
}

std::vector<http::Route> FrontEnd::routes() const {
    std::vector<http::Route> routes = {publicRoute("/healthz", [this] { return healthz(); }),
                                       publicRoute("/v1/openapi.json", [this] { return openApi(); })};
    routes.push_back({"GET", "/static/*", [](const http::Request& request, const Strings& parts) {
                          return std::make_unique<PublicExchange>(
                              request, [name = parts.front()] { return dashboardFile(name); });
                      }});
    for (const Resource& resource : resources()) {
        // A GET that fails counts as "other", so that a stranger's requests do not show as failures of a route.
        const auto serve = [&resource, label = labelOf(resource)](Message& message) {
            if (!message.request.onlyReads()) message.call.label(label);
            authenticate(message);
            http::Step step = resource.handler.serve(message);
            message.call.label(label);
            return step;
        };
        routes.push_back({std::string(resource.method), patternOf(resource),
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
        const std::string hint =
            "SOAP goes by POST to /, and /?wsdl describes it. /v1/openapi.json describes the JSON routes";
        if (!methods.empty()) {
            const std::string text = fmt::format("there is no route {}; this path takes {}. {}", request.summary(),
                                                 join(methods, ", "), hint);
            message.call.noteFailure(text);
            http::Response response = responseTo({ErrorKind::WrongMethod, Problem{text}});
            response.headers.push_back("Allow: " + join(methods, ", "));
            return response;
        }
        if (request.onlyReads() && request.path.starts_with(kJsonRoutes)) {
            authenticate(message);
            // The names of the four lists may be in any letter case.
            if (const auto kind = parseName<api::InfoKind>(request.path.substr(kJsonRoutes.size()))) {
                http::Step list = *kind == api::InfoKind::jobs ? getJobList(message, queryOf<JobListQuery>(request))
                                                               : getList(message, queryOf<ListQuery>(request), *kind);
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
