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

http::Response dashboardFile(const std::string& name) {
    const auto file = dashboard::files().find(name);
    if (file == dashboard::files().end()) fail(ErrorKind::NotFound, "the dashboard has no file {}", excerpt(name));
    return {.contentType = std::string(lookUp(kPageTypes, split(name, ".").back()).value()),
            .body = std::string(file->second),
            .version = fmt::format("{:x}", std::hash<std::string_view>()(file->second)),
            .headers = {kPagePolicy, "Referrer-Policy: no-referrer"}};
}

bool isVisit(const http::Request& request) {
    return request.onlyReads() && request.path == "/" && contains(request.header("accept"), "text/html");
}

std::string headerThatDropsPass(const FrontEnd::Site& site) {
    return fmt::format("Set-Cookie: {}=; Path=/; Max-Age=0", cookieNameAt(site));
}

http::Step getDashboardFile(const Message& message) {
    const bool isPage = message.parts.empty();
    api::Administration::openDashboard(message.call);
    http::Response response = dashboardFile(isPage ? "index.html" : message.parts.front());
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
