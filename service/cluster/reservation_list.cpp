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

// Joins what the scheduler lists with what gridgate knows, at one moment.
class Combiner {
public:
    Combiner(const Snapshot& snapshot, Time now) : snapshot_(snapshot), now_(now) {}

    // Either may be null, but not both.
    ReservationInfo combine(const ReservationInfo* listed, const Reservation* own) {
        const std::optional<Instant>& asked = snapshot_.reservations.begun;
        const bool isListingOlder = own != nullptr && asked < own->changed;
        ReservationInfo info = listed != nullptr && !isListingOlder ? *listed : own->info;
        if (own != nullptr) {
            info = own->completed(std::move(info));
            const bool removedOutside = listed == nullptr && asked > own->changed && now_ < own->info.endTime &&
                                        !(own->pending && own->pending->remakes);
            const bool survivedItsCancel = listed != nullptr && asked > own->changed + kRemovalTime;
            if ((own->cancelled && !survivedItsCancel) || removedOutside) info.state = ReservationState::Cancelled;
        }
        for (HostSlots& part : info.resources) {
            if (!part.slots)
                part.slots = cpusOf(part.hostName);  // a host that is named without a count is reserved whole
        }
        updateStateByClock(info, now_);
        return info;
    }

private:
    std::optional<int64_t> cpusOf(const std::string& name) {
        if (cpusByHost_.empty()) {
            for (const HostInfo& host : *snapshot_.hosts.value)
                cpusByHost_[shortHostName(host.hostName)] = host.cpuCount;
        }
        return cpusByHost_[shortHostName(name)];
    }

    const Snapshot& snapshot_;
    Time now_;
    std::unordered_map<std::string, std::optional<int64_t>> cpusByHost_;
};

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
    Combiner combiner(snapshot, now);
    for (const auto& [name, info] : listed)
        all.push_back(combiner.combine(info, snapshot.ownReservations->named(name)));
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
    return Combiner(snapshot, now).combine(listed, own);
}

}  // namespace gridgate
