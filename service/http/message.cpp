#include "service/http/message.h"

#include "model/json.h"
#include "system/log.h"

namespace gridgate::http {

std::string Request::xmlCharset() const {
    const std::string type = lowerCase(header("content-type"));
    std::string charset(contains(type, "charset=") ? trim(split(split(type, "charset=")[1], ";")[0]) : "");
    std::erase(charset, '"');
    return charset.starts_with("utf") ? "" : charset;
}

std::string Request::idempotencyKey() const {
    std::string key = header("idempotency-key");
    if (key.starts_with('"')) key.erase(0, 1);
    if (key.ends_with('"')) key.pop_back();
    return key;
}

Response errorResponse(int status, const Error& error) {
    return {status, kJsonType, toJsonText(ErrorDocument::of(error))};
}

std::function<std::optional<std::string>()> piecesAround(std::string first,
                                                         std::function<std::optional<std::string>()> middle,
                                                         std::string last) {
    return [before = std::optional(std::move(first)), middle = std::move(middle),
            after = std::optional(std::move(last))]() mutable -> std::optional<std::string> {
        if (before) return std::exchange(before, std::nullopt);
        if (std::optional<std::string> piece = middle ? middle() : std::nullopt) return piece;
        middle = nullptr;
        return std::exchange(after, std::nullopt);
    };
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

Error errorFrom(const std::exception& failure, const Request& request) {
    if (const auto* error = dynamic_cast<const Error*>(&failure)) return *error;
    log::error("{} failed: internal error: {}", request.summary(), failure.what());
    return {ErrorKind::Internal, Problem{fmt::format("internal error: {}", failure.what())}};
}

}  // namespace gridgate::http
