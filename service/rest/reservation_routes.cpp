// The routes that make, read and cancel a reservation.
#include "forms/json_reservation.h"
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

// Reads the body, and calls `use` with its ARDL.
http::Step withReservation(const Message& message, api::Operation operation,
                           std::function<http::Response(const xml::Element&)> use) {
    message.call.authorise(operation);
    const bool isXml = message.hasXmlBody();
    return message.withBody(operation, [&message, isXml, use = std::move(use)](const std::string& body) {
        if (isXml) return use(message.parseXml(body));
        http::Response response;
        forms::withJsonReservation(body, message.site.nesting, [&](const xml::Element& made) { response = use(made); });
        return response;
    });
}

}  // namespace

http::Step postReservation(const Message& message, const NoQuery& /*query*/) {
    return withReservation(message, api::Operation::CreateReservation, [&message](const xml::Element& definition) {
        const ReservationInfo made =
            message.api.reservations.create(message.call, definition, message.request.idempotencyKey());
        http::Response response = recordResponse(made, 201);
        response.headers.push_back(
            fmt::format("Location: {}v1/reservations/{}", message.site.url, percentEncoded(made.reservationName)));
        return response;
    });
}

http::Step postReservationOnTrial(const Message& message, const NoQuery& /*query*/) {
    return withReservation(message, api::Operation::Translate, [&message](const xml::Element& definition) {
        return jsonResponse(message.api.reservations.translate(message.call, definition));
    });
}

http::Step getReservation(const Message& message, const NoQuery& /*query*/) {
    return recordResponse(message.api.reservations.read(message.call, message.parts.at(0)));
}

http::Step deleteReservation(const Message& message, const CancelQuery& query) {
    return recordResponse(message.api.reservations.cancel(message.call, message.parts.at(0), query.force));
}

}  // namespace gridgate::rest
