// The routes that find room for a reservation, and that make, read, change and cancel one.
#include "ardl/reservation_definition.h"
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

http::Step patchReservation(const Message& message, const NoQuery& /*query*/) {
    return message.withBody(api::Operation::ChangeReservation, [&message](const std::string& body) {
        const ReservationChange change = forms::readJsonChange(body, message.site.nesting);
        return recordResponse(message.api.reservations.change(message.call, message.parts.at(0), change));
    });
}

http::Step getAvailability(const Message& message, const AvailabilityQuery& query) {
    message.call.authorise(api::Operation::GetAvailability);
    const ReservationRequest& request = query.request;
    if (request.window.duration <= Seconds(0))
        failElement(ErrorKind::Invalid, "duration", "is needed, and must be above 0");
    if (!request.slots && !request.needsPlacing())
        failElement(ErrorKind::Invalid, "slots", "is needed, or else hosts or gpus");
    for (const auto& [name, count] :
         {std::pair("slots", request.slots), {"hosts", request.hostCount}, {"gpus", request.gpus}}) {
        if (count.value_or(1) < 1) failElement(ErrorKind::Invalid, name, "must be 1 or more");
    }
    return jsonResponse(message.api.reservations.availability(message.call, ardl::definitionOf(request), query.span));
}

http::Step postAvailability(const Message& message, const Span& query) {
    return withReservation(message, api::Operation::GetAvailability, [&message, query](const xml::Element& definition) {
        return jsonResponse(message.api.reservations.availability(message.call, definition, query));
    });
}

http::Step deleteReservation(const Message& message, const CancelQuery& query) {
    return recordResponse(message.api.reservations.cancel(message.call, message.parts.at(0), query.force));
}

}  // namespace gridgate::rest
