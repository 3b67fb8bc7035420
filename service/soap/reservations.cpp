// The ARDL operations.
#include "protocol/record_xml.h"
#include "service/soap/message.h"

namespace gridgate::soap {
namespace {

using namespace protocol;

void writeReservation(Message& message, ReservationInfo reservation) {
    api::keepTo(message.edition(), reservation);
    writeMembers(message.out.open(ReservationInfo::kName).attribute("xmlns", kInfo), reservation);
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
    writeReservation(message, made);
}

void getAvailability(Message& message) {
    const xml::Element* definition = message.body.child("ReservationDefinition");
    if (definition == nullptr) message.body.reject("needs a ReservationDefinition");
    Span span;
    message.read(
        message.body,
        {{{definition->uri}, {embedded("ReservationDefinition", definition)}},
         {{kArdl}, {{"From", xml::into(span.from, xml::dateTime)}, {"Until", xml::into(span.until, xml::dateTime)}}}});
    writeMembers(message.out, message.api.reservations.availability(message.call, *definition, span));
}

void changeReservation(Message& message) {
    std::string name;
    ReservationChange change;
    const auto names = [&](const char* list, std::optional<Strings>& target) {
        const auto read = [&message, &target](const xml::Element& element) {
            const auto add = [&all = target.emplace()](const xml::Element& item) { all.push_back(xml::token(item)); };
            message.read(element, {{{kArdl}, {{.name = "Name", .read = add, .repeats = true}}}});
        };
        return xml::Rule{.name = list, .read = read, .emptyMatters = true};
    };
    message.read(message.body, {{{kArdl},
                                 {{"ReservationID", xml::into(name, xml::token)},
                                  {"StartTime", xml::into(change.start, xml::dateTime)},
                                  {"EndTime", xml::into(change.end, xml::dateTime)},
                                  {"Duration", xml::into(change.duration, xml::duration)},
                                  {"ReservedSlotsCount", xml::into(change.slots, xml::wholeNumber)},
                                  names("Users", change.users),
                                  names("Identities", change.identities),
                                  {"Confirm", xml::into(change.confirms, xml::boolean)}}}});
    if (name.empty()) message.body.reject("needs a ReservationID");
    const ReservationInfo changed = message.api.reservations.change(message.call, name, change);
    writeMembers(message.out.open(ReservationInfo::kName).attribute("xmlns", kInfo), changed);
}

void cancelReservation(Message& message) {
    std::string name;
    bool force = false;
    message.read(
        message.body,
        {{{kArdl}, {{"ReservationID", xml::into(name, xml::token)}, {"Force", xml::into(force, xml::boolean)}}}});
    if (name.empty()) message.body.reject("needs a ReservationID");
    writeReservation(message, message.api.reservations.cancel(message.call, name, force));
}

}  // namespace gridgate::soap
