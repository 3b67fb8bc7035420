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

int statusFor(ErrorKind kind) {
    using enum ErrorKind;
    switch (kind) {
    case Invalid:
    case Malformed:
    case UnknownMember:
    case BadCursor:
    case NotUnderstood: return 400;
    case NotAuthorized: return 401;
    case Forbidden: return 403;
    case NotFound:
    case UnknownActivity:
    case UnknownReservation: return 404;
    case WrongMethod: return 405;
    case WrongState:
    case KeyReused:
    case ReservationRefused:
    case ReservationInUse: return 409;
    case TooLarge: return 413;
    case WrongMediaType: return 415;
    case UploadGap: return 416;
    case Unsupported: return 422;
    case LimitReached: return 429;
    case NotAccepting:
    case Unavailable: return 503;
    case Internal: break;
    }
    return 500;
}

}  // namespace gridgate::rest
