#include "service/web/router.h"

#include "model/json.h"
#include "service/soap/wsdl.h"
#include "service/web/file_routes.h"

namespace gridgate {
namespace {

constexpr const char* kDraftRoute = "bes-2007";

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

void readParameter(const std::string& name, const std::string& value, InfoRequest& request) {
    Strings* filter = nullptr;
    InfoFilter::members(request.filter, [&](std::string_view member, Strings& values) {
        if (equalIgnoringCase(member, name)) filter = &values;
    });
    const bool pages = request.kind == InfoKind::jobs;
    if (filter != nullptr) {
        filter->push_back(value);
    } else if (pages && equalIgnoringCase(name, "Limit")) {
        request.paging.limit = parseNumber(value);
        if (!request.paging.limit)
            fail(ErrorKind::Invalid, "Limit is \"{}\"; it must be a whole number", excerpt(value));
    } else if (pages && equalIgnoringCase(name, "ChangedSince")) {
        request.paging.changedSince = value;
    } else {
        fail(ErrorKind::Invalid, "\"{}\" is not a filter; use name, owner, state or queue{}", excerpt(name),
             pages ? ", or sweep, or page with limit and changedsince" : "");
    }
}

template <Record Reply>
http::Response jsonResponse(const Reply& reply) {
    return {.contentType = http::kJsonType, .body = toJsonText(reply)};
}

bool isRead(const http::Request& request) {
    return request.method == "GET" || request.method == "HEAD";
}

// The service's address, or an activity's.
bool isSoapRoute(std::string_view path) {
    return path.empty() || path == "/" || path.starts_with("/activities/");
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
      draftDialect_(core, info_, guard, url_ + kDraftRoute, protocol::kDraftDialect) {}

http::Response Router::answer(const http::Request& request) {
    if (std::optional<http::Response> response = openRoute(request)) return std::move(*response);
    AuditEntry audit{.time = core_.context().now(),
                     .from = request.peer->address,
                     .action = join({request.method, excerpt(request.path, 400)}, " ")};
    http::Response response;
    try {
        response = guardedRoute(request, audit);
    } catch (const Error& error) {
        audit.result = error.what();
        response = errorResponse(statusFor(error.kind()), error.what());
    }
    audit_.write(audit);
    return response;
}

std::optional<http::Response> Router::openRoute(const http::Request& request) {
    if (request.refusal || !isRead(request)) return std::nullopt;
    if (request.path == "/" && request.query.size() == 1 && equalIgnoringCase(request.query[0].first, "wsdl")) {
        return http::Response{200, soap::kXmlType, wsdl_};
    }
    if (request.path != "/healthz") return std::nullopt;
    const std::optional<std::string> trouble = core_.monitor().trouble();
    return http::Response{.status = trouble ? 503 : 200, .body = trouble.value_or("ok") + "\n"};
}

http::Response Router::guardedRoute(const http::Request& request, AuditEntry& audit) {
    const std::string draftPath = fmt::format("/{}", kDraftRoute);
    if (request.method == "POST") {
        if (isSoapRoute(request.path)) return finalDialect_.answer(request, audit);
        if (request.path.starts_with(draftPath) &&
            isSoapRoute(std::string_view(request.path).substr(draftPath.size()))) {
            return draftDialect_.answer(request, audit);
        }
    }
    if (request.refusal) throw Error(*request.refusal);
    const std::vector<std::string_view> segments = split(request.path, "/");
    const bool isFile = segments.size() > 5 && request.path.starts_with("/v1/jobs/") && segments[4] == "files";
    if (!isRead(request) && request.method != "POST" && !(request.method == "PUT" && isFile)) {
        audit.result = "the methods are GET, HEAD and POST, and PUT for a job's file";
        return errorResponse(405, audit.result);
    }
    if (request.method == "POST" || !request.path.starts_with("/v1/")) failNoRoute(request);
    const Caller caller = guard_.admit(*request.peer, request.secrets, audit);
    if (isRead(request)) caller.require(Right::Read);
    if (!isFile) return getUnderV1(request, caller, {segments.begin() + 2, segments.end()});
    const std::string id(segments[3]);
    const std::string path = join(Strings(segments.begin() + 5, segments.end()), "/");
    return isRead(request) ? getJobFile(core_.context(), caller, id, path)
                           : putJobFile(core_, caller, id, path, request);
}

http::Response Router::getUnderV1(const http::Request& request, const Caller& caller,
                                  const std::vector<std::string_view>& segments) {
    const std::optional<InfoKind> kind = parseName<InfoKind>(segments[0]);
    if (kind && segments.size() == 1) {
        InfoRequest wanted{caller, *kind, InfoFormat::Json};
        for (const auto& [name, value] : request.query) readParameter(name, value, wanted);
        const http::SharedPiece text = info_.render(wanted);
        return {.contentType = http::kJsonType, .body = text, .version = fmt::format("{:x}", text->hash())};
    }
    if (segments.size() == 1 && segments[0] == "health") return jsonResponse(core_.health().summary(caller));
    if (kind != InfoKind::jobs || segments.size() != 3) failNoRoute(request);
    const std::string id(segments[1]);
    if (segments[2] == "why") return jsonResponse(core_.health().explain(caller, id));
    if (segments[2] == "events") return jsonResponse(core_.health().events(caller, id));
    if (segments[2] != "stdout" && segments[2] != "stderr") failNoRoute(request);
    return getJobStream(core_.context(), caller, id, segments[2] == "stdout" ? Stream::Output : Stream::Error);
}

}  // namespace gridgate
