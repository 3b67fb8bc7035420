#include "service/rest/browser.h"

#include "dashboard/files.h"
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

constexpr std::pair<std::string_view, std::string_view> kPageTypes[] = {
    {"html", "text/html; charset=utf-8"}, {"css", "text/css; charset=utf-8"}, {"js", "text/javascript; charset=utf-8"}};

constexpr const char* kPagePolicy =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

// Browsers do not keep cookies apart by port, so the name has the service's id.
std::string cookieNameAt(const FrontEnd::Site& site) {
    return "gridgate-" + site.id;
}

}  // namespace

http::Step getDashboardFile(const Message& message) {
    const bool isPage = message.parts.empty();
    const std::string name = isPage ? "index.html" : message.parts.front();
    api::Administration::openDashboard(message.call);
    const auto file = dashboard::files().find(name);
    if (file == dashboard::files().end()) fail(ErrorKind::NotFound, "there is no route {}", message.request.summary());

    http::Response response{.contentType = std::string(lookUp(kPageTypes, split(name, ".").back()).value()),
                            .body = std::string(file->second),
                            .version = fmt::format("{:x}", std::hash<std::string_view>()(file->second)),
                            .headers = {kPagePolicy, "Referrer-Policy: no-referrer"}};
    if (isPage && !message.pass.empty()) {
        response.headers.push_back(fmt::format("Set-Cookie: {}={}; HttpOnly; SameSite=Strict{}",
                                               cookieNameAt(message.site), percentEncoded(message.pass),
                                               message.site.hasTls ? "; Secure" : ""));
    }
    return response;
}

std::string passIn(const http::Request& request, const FrontEnd::Site& site) {
    if (!request.secrets.empty() || !request.onlyReads()) return "";
    if (request.path == "/" && !request.query.empty() && request.query[0].first == "pass")
        return request.query[0].second;
    const std::string name = cookieNameAt(site);
    const std::string cookies = request.header("cookie");
    for (const std::string_view cookie : split(cookies, ";")) {
        if (trim(cookie).starts_with(name + "=")) return percentDecoded(trim(cookie).substr(name.size() + 1));
    }
    return "";
}

}  // namespace gridgate::rest
