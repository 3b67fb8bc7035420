// The ARDL operations.
#include "protocol/record_xml.h"
#include "service/soap/call.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

void writeReservation(xml::Writer& out, const ReservationInfo& reservation) {
    writeMembers(out.open(ReservationInfo::kName).attribute("xmlns", kInfo), reservation);
}

}  // namespace

void createReservation(const Call& call) {
    const xml::Element* definition = call.body.child("ReservationDefinition");
    if (definition == nullptr) call.body.reject("needs a ReservationDefinition");
    std::string key;
    call.read(call.body, {{{definition->uri}, {embedded("ReservationDefinition", definition)}},
                          {{kArdl, kControl}, {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    writeReservation(call.out, call.core.reservations().create(call.caller, *definition, call.idempotencyKey(key)));
}

void cancelReservation(const Call& call) {
    std::string name;
    bool force = false;
    call.read(call.body,
              {{{kArdl}, {{"ReservationID", xml::into(name, xml::token)}, {"Force", xml::into(force, xml::boolean)}}}});
    if (name.empty()) call.body.reject("needs a ReservationID");
    writeReservation(call.out, call.core.reservations().cancel(name, force));
}

}  // namespace gridgate::soap
