#include "service/views/reservation_rights.h"

#include "config/map_file.h"

namespace gridgate {

// Empty if it was made outside gridgate.
std::string ReservationRights::makerOf(const ReservationInfo& reservation) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    const Reservation* own = snapshot->ownReservations->named(reservation.reservationName);
    return own == nullptr ? "" : own->owner;
}

bool ReservationRights::isOpenTo(const std::string& account, const ReservationInfo& reservation) const {
    if (account.empty()) return false;
    if (reservation.owner == account || isAmong(account, reservation.users)) return true;
    if (reservation.groups.empty()) return false;
    const Strings groups = system_.as(account).account().groups;
    return std::ranges::find_first_of(groups, reservation.groups) != groups.end();
}

Standing ReservationRights::standingOf(const Caller& caller, const ReservationInfo& reservation) const {
    if (caller.seesAll()) return caller.role == Role::Admin ? Standing::Owner : Standing::Guest;
    const std::string maker = makerOf(reservation);
    if (maker == caller.identity) return Standing::Owner;
    const auto isCaller = [&](const std::string& name) {
        return comparableName(name) == comparableName(caller.identity);
    };
    if (std::ranges::any_of(reservation.identities, isCaller)) return Standing::Guest;
    const bool onlySharesTheAccount = !maker.empty() && reservation.owner == caller.account;
    return !onlySharesTheAccount && isOpenTo(caller.account, reservation) ? Standing::Guest : Standing::Stranger;
}

ReservationInfo ReservationRights::shown(const Caller& caller, ReservationInfo reservation) const {
    const Standing standing = standingOf(caller, reservation);
    if (!reservation.key.empty() && makerOf(reservation) != caller.identity) reservation.key.clear();
    if (standing != Standing::Owner) reservation.identities.clear();
    if (standing != Standing::Stranger) return reservation;
    ReservationInfo shown;
    shown.startTime = reservation.startTime;
    shown.endTime = reservation.endTime;
    shown.state = reservation.state;
    if (const std::optional<int64_t> slots = reservation.totalSlots()) shown.resources = {{.slots = slots}};
    return shown;
}

bool ReservationRights::mayNameInJob(const Caller& caller, const ReservationInfo& reservation) const {
    return makerOf(reservation).empty() || standingOf(caller, reservation) != Standing::Stranger;
}

}  // namespace gridgate
