#include "service/reservations/limits.h"

#include <numeric>

#include "service/cluster/reservation_list.h"

namespace gridgate {
namespace {

// Those whose outcome is still unknown count too.
int64_t reservationsOf(const Caller& caller, const Snapshot& snapshot, Time now) {
    std::set<std::string> standing;
    for (const ReservationInfo& each : allReservations(snapshot, now)) {
        if (!isOver(each.state)) standing.insert(each.reservationName);
    }
    return std::ranges::count_if(snapshot.ownReservations->all(), [&](const auto& own) {
        if (own->owner != caller.identity || own->superseded) return false;
        return !own->granted || standing.contains(own->info.reservationName);
    });
}

// The slots that it keeps from others on a host by having it alone, or by taking a share of its memory.
int64_t slotsShutOn(const HostInfo& host, const ReservationRequest& request) {
    const int64_t cpus = host.cpuCount.value_or(0);
    if (!request.slots || request.exclusive.value_or(false)) return cpus;
    if (!request.memoryPerHost || host.totalMemory <= Bytes{0}) return 0;
    return cpus * std::min(request.memoryPerHost->least(), *host.totalMemory).count / host.totalMemory->count;
}

// At worst, each slot is on another of the largest hosts.
int64_t slotsAskedFor(const Snapshot& snapshot, const ReservationRequest& request) {
    std::vector<int64_t> shut;
    for (const HostInfo& host : *snapshot.hosts.value) {
        const auto isIt = [&](const std::string& name) { return shortHostName(name) == shortHostName(host.hostName); };
        if (request.hosts.empty() || std::ranges::any_of(request.hosts, isIt))
            shut.push_back(slotsShutOn(host, request));
    }
    const int64_t slots = request.slots ? *request.slots + request.additionalSlots : std::ssize(shut);
    std::ranges::sort(shut, std::greater());
    shut.resize(std::min(slots, std::ssize(shut)));
    return std::max(slots, std::accumulate(shut.begin(), shut.end(), int64_t{0}));
}

}  // namespace

bool hasReserversLimits(const Settings& settings, const Caller& caller) {
    return settings.isSite() && caller.role != Role::Admin;
}

void checkReserversLimits(const Settings& settings, const Caller& caller, const ReservationRequest& request,
                          const Snapshot& snapshot, Time now) {
    if (!hasReserversLimits(settings, caller)) return;
    const Limits& limits = settings.limits;
    if (const int64_t held = reservationsOf(caller, snapshot, now); held >= limits.reservationsPerUser.get()) {
        fail(ErrorKind::ReservationRefused, "you have {} reservations (limits.reservations_per_user); cancel one first",
             held);
    }
    checkReserversTerms(settings, caller, request, snapshot, now);
}

void checkReserversTerms(const Settings& settings, const Caller& caller, const ReservationRequest& request,
                         const Snapshot& snapshot, Time now) {
    if (!hasReserversLimits(settings, caller)) return;
    const Limits& limits = settings.limits;
    const TimeWindow& window = request.window;
    const Seconds length = window.duration ? *window.duration : window.end.value() - window.start.value_or(now);
    if (length > limits.reservationLength.get()) {
        fail(ErrorKind::ReservationRefused, "it would last {}, but you may reserve {} (limits.reservation_length)",
             readable(length), readable(limits.reservationLength.get()));
    }
    checkReserversSlots(settings, caller, slotsAskedFor(snapshot, request));
}

void checkReserversSlots(const Settings& settings, const Caller& caller, int64_t slots) {
    const int64_t most = settings.limits.reservationSlots.get();
    if (!hasReserversLimits(settings, caller) || slots <= most) return;
    fail(ErrorKind::ReservationRefused, "it would take {} slots, but you may reserve {} (limits.reservation_slots)",
         slots, most);
}

}  // namespace gridgate
