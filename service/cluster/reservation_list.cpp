#include "service/cluster/reservation_list.h"

namespace gridgate {
namespace {

// Some schedulers list a reservation for a moment after they have agreed to remove it.
constexpr Seconds kRemovalTime(10);

void updateStateByClock(ReservationInfo& info, Time now) {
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

// What the scheduler lists, completed by what we know. Either may be null, but not both.
ReservationInfo combine(const ReservationInfo* listed, const Reservation* own, const Snapshot& snapshot, Time now) {
    ReservationInfo info = listed != nullptr ? *listed : own->info;
    if (own != nullptr) {
        const std::optional<Instant>& asked = snapshot.reservations.begun;
        info.label = own->info.label;
        info.owner = own->info.owner;
        const bool removedOutside = listed == nullptr && asked > own->changed && now < own->info.endTime;
        const bool survivedItsCancel = listed != nullptr && asked > own->changed + kRemovalTime;
        if ((own->cancelled && !survivedItsCancel) || removedOutside) info.state = ReservationState::Cancelled;
    }
    countWholeHosts(info, *snapshot.hosts.value);
    updateStateByClock(info, now);
    return info;
}

}  // namespace

std::vector<ReservationInfo> allReservations(const Snapshot& snapshot, Time now) {
    std::map<std::string_view, const ReservationInfo*> listed;
    for (const SchedulerReservation& each : *snapshot.reservations.value)
        listed[each.info.reservationName] = &each.info;
    for (const auto& own : snapshot.ownReservations->all()) {
        if (own->granted) listed.try_emplace(own->info.reservationName);
    }
    std::vector<ReservationInfo> all;
    all.reserve(listed.size());
    for (const auto& [name, info] : listed)
        all.push_back(combine(info, snapshot.ownReservations->named(name), snapshot, now));
    std::ranges::stable_sort(all, {}, &ReservationInfo::startTime);
    return all;
}

std::optional<ReservationInfo> findReservation(const Snapshot& snapshot, const std::string& name, Time now) {
    const ReservationInfo* listed = nullptr;
    for (const SchedulerReservation& each : *snapshot.reservations.value) {
        if (each.info.reservationName == name) listed = &each.info;
    }
    const Reservation* own = snapshot.ownReservations->named(name);
    if (listed == nullptr && own == nullptr) return std::nullopt;
    return combine(listed, own, snapshot, now);
}

}  // namespace gridgate
