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
    call.caller.require(Right::Reserve);
    const xml::Element* definition = call.body.child("ReservationDefinition");
    if (definition == nullptr) call.body.reject("needs a ReservationDefinition");
    std::string key;
    call.read(call.body, {{{definition->uri}, {embedded("ReservationDefinition", definition)}},
                          {{kArdl, kControl}, {{"IdempotentActivityID", xml::into(key, xml::token)}}}});
    const ReservationInfo made = call.core.reservations().create(call.caller, *definition, call.idempotencyKey(key));
    call.audit.objects = {{made.reservationName}};
    writeReservation(call.out, made);
}

void cancelReservation(const Call& call) {
    std::string name;
    bool force = false;
    call.read(call.body,
              {{{kArdl}, {{"ReservationID", xml::into(name, xml::token)}, {"Force", xml::into(force, xml::boolean)}}}});
    if (name.empty()) call.body.reject("needs a ReservationID");
    call.audit.objects = {{excerpt(name), ""}};
    writeReservation(call.out, call.core.reservations().cancel(call.caller, name, force));
    call.audit.objects.front().result = kAuditOk;
}

}  // namespace gridgate::soap
