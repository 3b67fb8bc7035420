#include "service/core/reservation_rights.h"

#include <numeric>

namespace gridgate {
namespace {

// Empty if it was made outside gridgate.
std::string makerOf(const Context& context, const ReservationInfo& reservation) {
    const std::shared_ptr<const Snapshot> snapshot = context.board.current();
    const Reservation* own = snapshot->ownReservations->named(reservation.reservationName);
    return own == nullptr ? "" : own->owner;
}

bool isOpenTo(const Context& context, const std::string& account, const ReservationInfo& reservation) {
    if (account.empty()) return false;
    if (reservation.owner == account || isAmong(account, reservation.users)) return true;
    if (reservation.groups.empty()) return false;
    const Strings groups = context.system.as(account).account().groups;
    return std::ranges::find_first_of(groups, reservation.groups) != groups.end();
}

bool isLimited(const Context& context, const Caller& caller) {
    return context.settings.isSite() && caller.role != Role::Admin;
}

// Those whose outcome is still unknown count too.
int64_t reservationsOf(const Context& context, const Caller& caller) {
    const std::shared_ptr<const Snapshot> snapshot = context.board.current();
    std::set<std::string> standing;
    for (const ReservationInfo& each : allReservations(*snapshot, context.now())) {
        if (!isOver(each.state)) standing.insert(each.reservationName);
    }
    return std::ranges::count_if(snapshot->ownReservations->all(), [&](const auto& own) {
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
int64_t slotsAskedFor(const Context& context, const ReservationRequest& request) {
    const std::shared_ptr<const Snapshot> snapshot = context.board.current();
    std::vector<int64_t> shut;
    for (const HostInfo& host : *snapshot->hosts.value) {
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

Standing standingOf(const Context& context, const Caller& caller, const ReservationInfo& reservation) {
    if (caller.seesAll()) return caller.role == Role::Admin ? Standing::Owner : Standing::Guest;
    const std::string maker = makerOf(context, reservation);
    if (maker == caller.identity) return Standing::Owner;
    const bool onlySharesTheAccount = !maker.empty() && reservation.owner == caller.account;
    return !onlySharesTheAccount && isOpenTo(context, caller.account, reservation) ? Standing::Guest
                                                                                   : Standing::Stranger;
}

ReservationInfo timeAndSizeOf(const ReservationInfo& reservation) {
    ReservationInfo shown;
    shown.startTime = reservation.startTime;
    shown.endTime = reservation.endTime;
    shown.state = reservation.state;
    if (const std::optional<int64_t> slots = reservation.totalSlots()) shown.resources = {{.slots = slots}};
    return shown;
}

bool mayNameInJob(const Context& context, const Caller& caller, const ReservationInfo& reservation) {
    return makerOf(context, reservation).empty() || standingOf(context, caller, reservation) != Standing::Stranger;
}

void requireOperator(const Context& context, std::string_view element) {
    if (context.settings.hasOperator() || context.backend.capabilities().isEmbedded) return;
    refuse(element, "needs the scheduler's operator, and this site has named no operator_user");
}

void checkReserversLimits(const Context& context, const Caller& caller, const ReservationRequest& request) {
    if (!isLimited(context, caller)) return;
    const Limits& limits = context.settings.limits;
    if (const int64_t held = reservationsOf(context, caller); held >= limits.reservationsPerUser) {
        fail(ErrorKind::ReservationRefused, "you have {} reservations (limits.reservations_per_user); cancel one first",
             held);
    }
    const TimeWindow& window = request.window;
    const Seconds length =
        window.duration ? *window.duration : window.end.value() - window.start.value_or(context.now());
    if (length > limits.reservationLength) {
        fail(ErrorKind::ReservationRefused, "it would last {}, but you may reserve {} (limits.reservation_length)",
             readable(length), readable(limits.reservationLength));
    }
    checkReserversSlots(context, caller, slotsAskedFor(context, request));
}

void checkReserversSlots(const Context& context, const Caller& caller, int64_t slots) {
    const int64_t most = context.settings.limits.reservationSlots;
    if (!isLimited(context, caller) || slots <= most) return;
    fail(ErrorKind::ReservationRefused, "it would take {} slots, but you may reserve {} (limits.reservation_slots)",
         slots, most);
}

}  // namespace gridgate
