#include "backends/local/booking_rules.h"

#include "model/error.h"

namespace gridgate::local {

void checkFitsInside(const LocalReservation& reservation, const Account& account, Room need) {
    const auto isMember = [&](const std::string& group) { return isAmong(group, reservation.groups); };
    if (account.name != reservation.owner && !isAmong(account.name, reservation.users) &&
        std::ranges::none_of(account.groups, isMember)) {
        refuse("Reservation", "{} is not open to {}", reservation.id, account.name);
    }
    const Room room = reservation.room;
    if (need.cpus > room.cpus) {
        refuse("Reservation", "{} has {} slots, but the job needs {}", reservation.id, room.cpus, need.cpus);
    }
    if (room.memory.count > 0 && need.memory > room.memory) {
        refuse("Reservation", "{} has {} of memory, but the job needs {}", reservation.id, readable(room.memory),
               readable(need.memory));
    }
}

void checkUnbooked(Room need, Room unbooked, Room machine, Interval window) {
    const auto refuseFor = [&](const std::string& asked, const std::string& free, const std::string& all) {
        fail(ErrorKind::ReservationRefused,
             "it needs {}, but from {} to {} only {} of this machine's {} are free; a running job with no wall time "
             "counts as running for ever",
             asked, formatTime(window.start), formatTime(window.end), free, all);
    };
    if (need.cpus > machine.cpus) {
        fail(ErrorKind::ReservationRefused, "it needs {} slots, but this machine has {}", need.cpus, machine.cpus);
    }
    if (need.cpus > unbooked.cpus) {
        refuseFor(fmt::format("{} slots", need.cpus), std::to_string(unbooked.cpus), std::to_string(machine.cpus));
    }
    if (need.memory > unbooked.memory) {
        refuseFor(readable(need.memory) + " of memory", readable(unbooked.memory), readable(machine.memory));
    }
}

}  // namespace gridgate::local
