// The part of Service that does not travel in SOAP: files, and the routes that only JSON has.
#include "client/library_errors.h"
#include "client/service.h"
#include "model/json.h"

namespace gridgate::client {
namespace {

[[noreturn]] void failWithReply(int status, const std::string& body) {
    const Json reply = Json::parse(body, nullptr, /*allow_exceptions=*/false);
    const ErrorKind kind = status == 404 ? ErrorKind::NotFound : ErrorKind::Invalid;
    fail(kind, "{}", reply.is_object() ? reply.value("Error", body) : excerpt(body, 200));
}

}  // namespace

std::string fileRoute(const std::string& id, const std::string& path) {
    return fmt::format("/v1/jobs/{}/files/{}", percentEncoded(id), path);
}

std::string streamRoute(const std::string& id, bool standardError) {
    return fmt::format("/v1/jobs/{}/{}", percentEncoded(id), standardError ? "stderr" : "stdout");
}

// It asks for one byte more than it needs, so that a file with nothing new differs from one that has been cut.
bool Service::download(const std::string& route, const std::function<void(std::string_view)>& sink, int64_t offset) {
    std::string complaint;
    int64_t seen = 0;
    const std::string range = offset == 0 ? "" : fmt::format("Range: bytes={}-", offset - 1);
    const auto take = [&](int code, std::string_view bytes) {
        const int64_t unwanted = std::clamp<int64_t>((code == 206 ? 1 : offset) - seen, 0, std::ssize(bytes));
        seen += std::ssize(bytes);
        if (code / 100 == 2) sink(bytes.substr(unwanted));
        if (code / 100 != 2) complaint += bytes;
    };
    const int status = translatingErrors([&] { return connection().get(route, range, take); });
    if (status / 100 != 2 && status != 416) failWithReply(status, complaint);
    return status == 206 || (status == 200 && seen >= offset);
}

Json Service::read(const std::string& route) {
    std::string reply;
    download(route, [&](std::string_view bytes) { reply += bytes; });
    return Json::parse(reply);
}

Json Service::send(bes::JsonMethod method, const std::string& route, const Json& body) {
    const bes::HttpReply reply = translatingErrors([&] { return connection().sendJson(method, route, body.dump()); });
    if (reply.status / 100 != 2) failWithReply(reply.status, reply.body);
    return Json::parse(reply.body);
}

void Service::upload(const std::string& route, const std::string& header, std::string_view bytes) {
    const bes::HttpReply reply = translatingErrors([&] { return connection().put(route, header, bytes); });
    if (reply.status / 100 != 2) failWithReply(reply.status, reply.body);
}

}  // namespace gridgate::client
