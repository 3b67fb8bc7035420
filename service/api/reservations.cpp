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
        return found;
    });
}

ReservationInfo Reservations::cancel(Call& call, const std::string& name, bool force) const {
    return call.perform(Operation::CancelReservation, [&](const Caller& caller) {
        AuditEntry::Object& audited = call.noteObject(name, "");
        const ReservationInfo found = manager_.lookUp(name);
        const Standing standing = rights_.standingOf(caller, found);
        if (standing == Standing::Stranger) throw unknownReservation(name);
        if (standing != Standing::Owner)
            fail(ErrorKind::Forbidden, "reservation {} is open to you, but not yours to cancel", name);
        ReservationInfo cancelled = manager_.cancel(caller, found, force);
        audited.result = kAuditOk;
        return cancelled;
    });
}

}  // namespace gridgate::api
