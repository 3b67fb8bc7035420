#include "service/api/reservations.h"

#include "service/reservations/reservation_manager.h"

namespace gridgate::api {

ReservationInfo Reservations::create(Call& call, const xml::Element& definition, const std::string& key) const {
    return call.perform(Operation::CreateReservation, [&](const Caller& caller) {
        checkIdempotencyKey(key);
        ReservationInfo made = manager_.create(caller, definition, key);
        call.noteObject(made.reservationName);
        return made;
    });
}

Translation Reservations::translate(Call& call, const xml::Element& definition) const {
    return call.perform(Operation::Translate, [&](const Caller& caller) {
        return Translation{cluster_.capabilities().name, manager_.preview(caller, definition)};
    });
}

ReservationInfo Reservations::read(Call& call, const std::string& name) const {
    return call.perform(Operation::GetReservationInfo, [&](const Caller& caller) {
        ReservationInfo found = manager_.current(name);
        if (rights_.standingOf(caller, found) == Standing::Stranger) throw unknownReservation(name);
        return rights_.shown(caller, found);
    });
}

Availability Reservations::availability(Call& call, const xml::Element& definition, const Span& span) const {
    return call.perform(Operation::GetAvailability,
                        [&](const Caller&) { return manager_.availability(definition, span); });
}

void Reservations::requireOwner(const Caller& caller, const ReservationInfo& reservation, std::string_view verb) const {
    const Standing standing = rights_.standingOf(caller, reservation);
    if (standing == Standing::Stranger) throw unknownReservation(reservation.reservationName);
    if (standing != Standing::Owner)
        fail(ErrorKind::Forbidden, "reservation {} is open to you, but not yours to {}", reservation.reservationName,
             verb);
}

ReservationInfo Reservations::change(Call& call, const std::string& name, const ReservationChange& change) const {
    return call.perform(Operation::ChangeReservation, [&](const Caller& caller) {
        AuditEntry::Object& audited = call.noteObject(name, "");
        requireOwner(caller, manager_.current(name), "change");
        const ReservationInfo changed = manager_.change(caller, name, change);
        audited.result = kAuditOk;
        return rights_.shown(caller, changed);
    });
}

ReservationInfo Reservations::cancel(Call& call, const std::string& name, bool force) const {
    return call.perform(Operation::CancelReservation, [&](const Caller& caller) {
        AuditEntry::Object& audited = call.noteObject(name, "");
        const ReservationInfo found = manager_.lookUp(name);
        requireOwner(caller, found, "cancel");
        ReservationInfo cancelled = manager_.cancel(caller, found, force);
        audited.result = kAuditOk;
        return rights_.shown(caller, cancelled);
    });
}

}  // namespace gridgate::api
