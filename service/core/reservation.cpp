#include "service/core/reservation.h"

#include "service/core/snapshot.h"

namespace gridgate {
namespace {

// Some schedulers list a reservation for a moment after they have agreed to remove it.
constexpr Seconds kRemovalTime(10);

void settleState(ReservationInfo& info, Time now) {
    if (isOver(info.state)) return;
    if (info.startTime && now >= *info.startTime) info.state = ReservationState::Active;
    if (info.endTime && now >= *info.endTime) info.state = ReservationState::Ended;
}

// A host that is named without a count is reserved whole.
void countWholeHosts(ReservationInfo& info, const std::vector<HostInfo>& hosts) {
    std::unordered_map<std::string, HostSlots*> whole;
    for (HostSlots& part : info.resources) {
        if (!part.slots) whole[shortHostName(part.hostName)] = &part;
    }
    if (whole.empty()) return;
    for (const HostInfo& host : hosts) {
        if (const auto found = whole.find(shortHostName(host.hostName)); found != whole.end())
            found->second->slots = host.cpuCount;
    }
}

}  // namespace

std::vector<ReservationInfo> allReservations(const Snapshot& snapshot, Time now) {
    const Reading<Backend::Reservations>& listing = snapshot.reservations;
    std::map<std::string, ReservationInfo> byName;
    for (const SchedulerReservation& listed : *listing.value) byName[listed.info.reservationName] = listed.info;

    for (const Reservation& own : *snapshot.ownReservations) {
        if (!own.granted) continue;
        const auto [entry, unlisted] = byName.try_emplace(own.info.reservationName, own.info);
        ReservationInfo& info = entry->second;
        info.label = own.info.label;
        info.owner = own.info.owner;
        const bool removedOutside = unlisted && listing.begun > own.changed && now < own.info.endTime;
        const bool survivedItsCancel = !unlisted && listing.begun > own.changed + kRemovalTime;
        if ((own.cancelled && !survivedItsCancel) || removedOutside) info.state = ReservationState::Cancelled;
    }

    std::vector<ReservationInfo> all;
    for (auto& [name, info] : byName) {
        countWholeHosts(info, *snapshot.hosts.value);
        settleState(info, now);
        all.push_back(std::move(info));
    }
    std::ranges::stable_sort(all, {}, &ReservationInfo::startTime);
    return all;
}

std::optional<ReservationInfo> findReservation(const Snapshot& snapshot, const std::string& name, Time now) {
    for (ReservationInfo& info : allReservations(snapshot, now)) {
        if (info.reservationName == name) return std::move(info);
    }
    return std::nullopt;
}

}  // namespace gridgate
