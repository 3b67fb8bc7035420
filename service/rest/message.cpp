#include "service/rest/message.h"

#include "xml/parser.h"

namespace gridgate::rest {

http::Step Message::withBody(api::Operation operation, std::function<http::Step(const std::string&)> then) const {
    call.authorise(operation);
    return http::ReadBody{[this, then = std::move(then)](const std::string& body) {
        call.restartClock();
        return then(body);
    }};
}

bool Message::hasXmlBody() const {
    const std::string type = request.mediaType();
    if (type == "application/xml" || type == "text/xml") return true;
    if (type == http::kJsonType) return false;
    fail(ErrorKind::WrongMediaType, "Content-Type is {}; it must be application/json or application/xml",
         type.empty() ? "missing" : excerpt(type));
}

xml::Element Message::parseXml(const std::string& body) const {
    return xml::parse(body, {.nesting = site.nesting}, request.xmlCharset());
}

}  // namespace gridgate::rest
