// The ARDL operations.
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

void writeReservation(xml::Writer& out, const ReservationInfo& reservation) {
    writeMembers(out.open(ReservationInfo::kName).attribute("xmlns", kInfo), reservation);
}

}  // namespace

void createReservation(Message& message) {
    const xml::Element* definition = message.body.child("ReservationDefinition");
    if (definition == nullptr) message.body.reject("needs a ReservationDefinition");
    std::string key;
    message.read(message.body, {{{definition->uri}, {embedded("ReservationDefinition", definition)}},
                                {{kArdl, kControl}, {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    const ReservationInfo made =
        message.api.reservations.create(message.call, *definition, message.idempotencyKey(key));
    writeReservation(message.out, made);
}

void cancelReservation(Message& message) {
    std::string name;
    bool force = false;
    message.read(
        message.body,
        {{{kArdl}, {{"ReservationID", xml::into(name, xml::token)}, {"Force", xml::into(force, xml::boolean)}}}});
    if (name.empty()) message.body.reject("needs a ReservationID");
    writeReservation(message.out, message.api.reservations.cancel(message.call, name, force));
}

}  // namespace gridgate::soap
