#include "service/arc/message.h"

namespace gridgate::arc {

std::optional<std::string> Message::parameter(std::string_view name) const {
    std::optional<std::string> found;
    for (const auto& [each, value] : request.query) {
        if (each != name) continue;
        if (found.value_or(value) != value) fail(ErrorKind::Invalid, "the parameter {} has two values; keep one", name);
        found = value;
    }
    return found;
}

http::Step Message::withBody(api::Operation operation, std::function<http::Step(const std::string&)> then) const {
    call.authorise(operation);
    return http::ReadBody{[this, then = std::move(then)](const std::string& body) {
        call.restartClock();
        return then(body);
    }};
}

// As in ARC, the first of the two that the header names wins, whatever their weights.
bool Message::wantsJson() const {
    const std::string accepted = lowerCase(request.header("accept"));
    return accepted.find("application/json") < accepted.find("/xml");
}

http::Response Message::reply(std::string_view root, const Json& tree, int status) const {
    if (wantsJson()) return {status, http::kJsonType, jsonTextOf(tree)};
    return {status, kXmlType, xmlTextOf(root, tree)};
}

}  // namespace gridgate::arc
