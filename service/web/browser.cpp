#include "service/web/browser.h"

#include "dashboard/files.h"

namespace gridgate {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPageTypes[] = {
    {"html", "text/html; charset=utf-8"}, {"css", "text/css; charset=utf-8"}, {"js", "text/javascript; charset=utf-8"}};

constexpr const char* kPagePolicy =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

}  // namespace

std::optional<http::Response> dashboardFile(const std::string& path) {
    constexpr std::string_view kFolder = "/dashboard/";
    const std::string name = path == "/" ? "index.html" : path.starts_with(kFolder) ? path.substr(kFolder.size()) : "";
    const auto file = dashboard::files().find(name);
    if (file == dashboard::files().end()) return std::nullopt;
    return http::Response{.contentType = std::string(lookUp(kPageTypes, split(name, ".").back()).value()),
                          .body = std::string(file->second),
                          .version = fmt::format("{:x}", std::hash<std::string_view>()(file->second)),
                          .headers = {kPagePolicy, "Referrer-Policy: no-referrer"}};
}

void refuseOtherSites(const http::Request& request) {
    const std::string origin = request.header("origin");
    if (!origin.empty() && !origin.ends_with("://" + request.header("host")))
        fail(ErrorKind::Forbidden, "a page of {} may not make this request", excerpt(origin));
}

std::string PassCarrier::passIn(const http::Request& request) const {
    if (!request.secrets.empty() || (request.method != "GET" && request.method != "HEAD")) return "";
    if (request.path == "/" && !request.query.empty() && request.query[0].first == "pass")
        return request.query[0].second;
    const std::string cookies = request.header("cookie");
    for (const std::string_view cookie : split(cookies, ";")) {
        if (trim(cookie).starts_with(name_ + "=")) return percentDecoded(trim(cookie).substr(name_.size() + 1));
    }
    return "";
}

void PassCarrier::keepIn(http::Response& response, const std::string& pass) const {
    response.headers.push_back(fmt::format("Set-Cookie: {}={}; HttpOnly; SameSite=Strict{}", name_,
                                           percentEncoded(pass), isSecure_ ? "; Secure" : ""));
}

}  // namespace gridgate
