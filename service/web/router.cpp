#include "service/web/router.h"

#include "service/feeds/glue2.h"
#include "service/feeds/metrics.h"
#include "service/soap/wsdl.h"
#include "service/web/file_routes.h"
#include "service/web/json_routes.h"

namespace gridgate {
namespace {

constexpr const char* kDraftRoute = "bes-2007";
constexpr Seconds kPassLasts = std::chrono::hours(12);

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

bool isRead(const http::Request& request) {
    return request.method == "GET" || request.method == "HEAD";
}

// The service's address, or an activity's.
bool isSoapRoute(std::string_view path) {
    return path.empty() || path == "/" || path.starts_with("/activities/");
}

// "/v1/jobs/ID/PART" or "/v1/jobs/ID/files/PATH"
struct JobRoute {
    std::string id;
    std::string part;
    std::optional<std::string> file;
};

std::optional<JobRoute> jobRouteIn(const std::string& path) {
    const std::vector<std::string_view> segments = split(path, "/");
    if (!path.starts_with("/v1/jobs/") || segments.size() < 5) return std::nullopt;
    JobRoute route{std::string(segments[3]), std::string(segments[4]), std::nullopt};
    if (segments.size() == 5) return route;
    route.file = join(Strings(segments.begin() + 5, segments.end()), "/");
    return route.part == "files" ? std::optional(route) : std::nullopt;
}

[[noreturn]] void failNoRoute(const http::Request& request) {
    fail(ErrorKind::NotFound, "there is no route {} {}; SOAP goes by POST to /, and /?wsdl describes it",
         request.method, excerpt(request.path));
}

}  // namespace

Router::Router(Core& core, Guard& guard, AuditLog& audit, std::string url)
    : core_(core),
      guard_(guard),
      audit_(audit),
      info_(core.monitor()),
      url_(url.ends_with('/') ? std::move(url) : url + "/"),
      wsdl_(soap::selfContainedWsdl(url_)),
      finalDialect_(core, info_, guard, url_, protocol::kFinalDialect),
      draftDialect_(core, info_, guard, url_ + kDraftRoute, protocol::kDraftDialect),
      passes_(core.context().store.id(), core.context().settings.tls.isOn()) {}

http::Response Router::answer(const http::Request& request) {
    if (std::optional<http::Response> response = openRoute(request)) return std::move(*response);
    const Latencies::Clock::time_point began = Latencies::Clock::now();
    AuditEntry audit{.time = core_.context().now(),
                     .from = request.peer->address,
                     .action = join({request.method, excerpt(request.path, 400)}, " ")};
    http::Response response;
    try {
        response = guardedRoute(request, audit);
    } catch (const Error& error) {
        audit.result = error.what();
        response = errorResponse(statusFor(error.kind()), error.what());
    } catch (const std::exception& error) {
        audit.result = fmt::format("internal error: {}", error.what());
        log::error("{} failed: {}", audit.action, audit.result);
        response = errorResponse(500, audit.result);
    }
    audit_.write(audit);
    latencies_.add(audit.operation, began, response.status >= 400);
    return response;
}

std::optional<http::Response> Router::openRoute(const http::Request& request) {
    if (request.refusal || !isRead(request)) return std::nullopt;
    if (request.path == "/" && request.query.size() == 1 && equalIgnoringCase(request.query[0].first, "wsdl")) {
        return http::Response{200, soap::kXmlType, wsdl_};
    }
    if (request.path != "/healthz") return std::nullopt;
    std::string lines;
    for (const Trouble& trouble : core_.troubles()) lines += oneLine(trouble.text) + "\n";
    return lines.empty() ? http::Response{.body = std::string("ok\n")} : http::Response{.status = 503, .body = lines};
}

http::Response Router::guardedRoute(const http::Request& request, AuditEntry& audit) {
    const std::string draftPath = fmt::format("/{}", kDraftRoute);
    if (!isRead(request)) refuseOtherSites(request);
    if (request.method == "POST") {
        if (isSoapRoute(request.path)) return finalDialect_.answer(request, audit);
        if (request.path.starts_with(draftPath) &&
            isSoapRoute(std::string_view(request.path).substr(draftPath.size()))) {
            return draftDialect_.answer(request, audit);
        }
    }
    if (request.refusal) throw Error(*request.refusal);
    if (isRead(request)) return read(request, audit);
    if (request.method == "POST") failNoRoute(request);
    const std::optional<JobRoute> route = jobRouteIn(request.path);
    if (request.method != "PUT" || !route || !route->file) {
        audit.result = "the methods are GET, HEAD and POST, and PUT for a job's file";
        return errorResponse(405, audit.result);
    }
    audit.operation = "PUT /v1/jobs/ID/files";
    return putJobFile(core_, guard_.admit(*request.peer, request.secrets, audit), route->id, *route->file, request);
}

http::Response Router::read(const http::Request& request, AuditEntry& audit) {
    const Context& context = core_.context();
    const std::string& path = request.path;
    std::optional<http::Response> response = dashboardFile(path);
    if (!response && !path.starts_with("/v1/") && path != "/metrics" && path != "/glue2") failNoRoute(request);
    const std::string pass = passes_.passIn(request);
    const Caller caller = pass.empty() ? guard_.admit(*request.peer, request.secrets, audit)
                                       : guard_.admitPass(pass, context.now(), audit);
    caller.require(Right::Read);

    if (response) {
        audit.operation = "GET /";
        if (path == "/" && !pass.empty()) passes_.keepIn(*response, pass);
    } else if (const std::optional<JobRoute> route = jobRouteIn(path)) {
        if (!pass.empty() && (route->file || route->part.starts_with("std")))
            fail(ErrorKind::Forbidden, "a pass does not open a job's files; use the token");
        response = route->file ? getJobFile(context, caller, route->id, *route->file)
                               : readOfJob(caller, route->id, route->part);
        if (response) audit.operation = "GET /v1/jobs/ID/" + route->part;
    } else {
        response = readOfService(request, caller, !pass.empty());
        if (response) audit.operation = "GET " + lowerCase(path);
    }
    if (!response) failNoRoute(request);
    return std::move(*response);
}

std::optional<http::Response> Router::readOfService(const http::Request& request, const Caller& caller, bool hasPass) {
    const std::string& path = request.path;
    if (path == "/metrics")
        return http::Response{200, feeds::kMetricsType, feeds::metricsOf(core_, latencies_.soFar())};
    if (path == "/glue2") return http::Response{200, soap::kXmlType, feeds::glue2Of(core_, url_)};
    if (path == "/v1/health") return jsonResponse(core_.health().summary(caller));
    if (path == "/v1/usage") return getUsage(core_.context(), caller, request);
    if (path == "/v1/dashboard") {
        if (hasPass) fail(ErrorKind::Forbidden, "a pass cannot renew itself; gridgate dashboard gives a new one");
        const Time expires = core_.context().now() + kPassLasts;
        const std::string pass = guard_.issuePass(expires);
        return http::Response{
            200, http::kJsonType,
            (pass.empty() ? Json::object() : Json{{"Pass", pass}, {"Expires", toJson(expires)}}).dump()};
    }
    const std::optional<InfoKind> kind = parseName<InfoKind>(path.substr(std::string_view("/v1/").size()));
    return kind ? std::optional(getList(info_, *kind, caller, request)) : std::nullopt;
}

std::optional<http::Response> Router::readOfJob(const Caller& caller, const std::string& id,
                                                std::string_view part) const {
    if (part == "why") return jsonResponse(core_.health().explain(caller, id));
    if (part == "events") return jsonResponse(core_.health().events(caller, id));
    if (part == "script") return getJobScript(core_.context(), caller, id);
    if (part == "stdout") return getJobStream(core_.context(), caller, id, Stream::Output);
    if (part == "stderr") return getJobStream(core_.context(), caller, id, Stream::Error);
    return std::nullopt;
}

}  // namespace gridgate
