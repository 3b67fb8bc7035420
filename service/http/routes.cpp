#include "service/http/routes.h"

#include <set>

namespace gridgate::http {
namespace {

std::optional<Strings> partsOfPath(std::string_view pattern, const Request& request) {
    if (const size_t mark = pattern.find('?'); mark != std::string_view::npos) {
        if (request.query.size() != 1 || !equalIgnoringCase(request.query[0].first, pattern.substr(mark + 1)))
            return std::nullopt;
        pattern = pattern.substr(0, mark);
    }
    Strings parts;
    std::string_view path = request.path;
    while (!pattern.empty()) {
        if (pattern == "*") {
            parts.emplace_back(path);
            return parts;
        }
        if (pattern.starts_with("{}")) {
            path.remove_prefix(parts.emplace_back(path.substr(0, path.find('/'))).size());
            pattern.remove_prefix(2);
        } else if (path.starts_with(pattern.front())) {
            path.remove_prefix(1);
            pattern.remove_prefix(1);
        } else {
            return std::nullopt;
        }
    }
    return path.empty() ? std::optional(parts) : std::nullopt;
}

}  // namespace

void Routes::add(std::vector<Route> routes) {
    std::ranges::move(routes, std::back_inserter(routes_));
}

std::unique_ptr<Exchange> Routes::open(const Request& request) const {
    const std::string_view method = request.onlyReads() ? std::string_view("GET") : request.method;
    for (const Route& route : routes_) {
        if (route.method != method) continue;
        if (std::optional<Strings> parts = partsOfPath(route.pattern, request))
            return route.open(request, std::move(*parts));
    }
    return nullptr;
}

Strings Routes::methodsFor(const Request& request) const {
    std::set<std::string> methods;
    for (const Route& route : routes_) {
        if (partsOfPath(route.pattern, request)) methods.insert(route.method);
    }
    if (methods.contains("GET")) methods.insert("HEAD");
    return {methods.begin(), methods.end()};
}

}  // namespace gridgate::http
