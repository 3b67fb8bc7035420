// The parts of ReservationManager that change a reservation.
//
// A change is made in place where the scheduler can do that. Slurm cannot resize a reservation or move it to other
// CPUs, so one that has no jobs is removed and ordered again under the same name.
#include "ardl/reservation_definition.h"
#include "backends/reservation_windows.h"
#include "backends/translation.h"
#include "service/reservations/limits.h"
#include "service/reservations/reservation_manager.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

const ReservationInfo* named(const std::string& name, const Backend::Reservations& listing) {
    const auto found = std::ranges::find(listing, name, [](const auto& each) { return each.info.reservationName; });
    return found == listing.end() ? nullptr : &found->info;
}

bool meets(const ReservationInfo& reservation, Interval time) {
    return reservation.startTime < time.end && reservation.endTime.value_or(time.end) > time.start;
}

// Whether the new time brings it together with another reservation on one of its hosts. The two may hold the same CPUs.
bool meetsAnother(const Alteration& alteration, const Backend::Reservations& listing) {
    const ReservationInfo& present = alteration.present;
    std::set<std::string> hosts;
    for (const HostSlots& part : present.resources) hosts.insert(part.hostName);
    return std::ranges::any_of(listing, [&](const SchedulerReservation& each) {
        const auto isShared = [&](const HostSlots& part) { return hosts.contains(part.hostName); };
        return meets(each.info, alteration.order.window) && std::ranges::any_of(each.info.resources, isShared) &&
               !meets(each.info, {present.startTime.value(), present.endTime.value()});
    });
}

bool hasWholeHosts(const ReservationRequest& request) {
    return !request.slots || request.exclusive.value_or(false) || request.gpus || request.hostCount > 1;
}

// What a job in the reservation would no longer get.
std::optional<std::string> unmetNeedOf(const JobInfo& job, const Alteration& alteration, std::optional<int64_t> slots,
                                       Time now) {
    if (alteration.resizes && job.requestedCpus > slots) return counted(job.requestedCpus.value(), "slot");
    const Interval& window = alteration.order.window;
    const bool shortens = window.length() < alteration.present.endTime.value() - alteration.present.startTime.value();
    if (!shortens || !job.requestedWallTime) return std::nullopt;
    const Time start = job.jobStatus == JobStatus::Pending ? std::max(window.start, now) : job.startTime.value_or(now);
    return start + *job.requestedWallTime > window.end ? std::optional(readable(*job.requestedWallTime)) : std::nullopt;
}

std::set<std::string> usersIn(const ReservationRequest& request, const Strings& standIns, const std::string& owner) {
    std::set<std::string> users = request.users;
    users.insert(standIns.begin(), standIns.end());
    users.erase(owner);
    return users;
}

// Whether the scheduler lists the reservation as the alteration was to leave it. `earlierUsers` are those before it.
bool shows(const ReservationInfo& listed, const Alteration& alteration, const std::set<std::string>& earlierUsers,
           const ReservationAbility& ability, Time now) {
    const ReservationOrder& order = alteration.order;
    const bool hasStart = order.window.start <= now ? listed.startTime <= now : listed.startTime == order.window.start;
    if (!hasStart || listed.endTime != order.window.end) return false;
    const std::optional<int64_t> slots = listed.totalSlots();
    const bool mayHaveMore = ability.wholeHosts != WholeHosts::Never;
    if (alteration.resizes && slots && order.slots && (mayHaveMore ? slots < order.slots : slots != order.slots))
        return false;
    const auto isRight = [&](const std::string& user) {
        return user == order.account.name || isAmong(user, listed.users) == order.request.users.contains(user);
    };
    return !alteration.changesUsers ||
           (std::ranges::all_of(order.request.users, isRight) && std::ranges::all_of(earlierUsers, isRight));
}

}  // namespace

ReservationManager::Terms ReservationManager::termsOf(const Reservation& own) const {
    const std::string& document = own.terms.empty() ? own.document : own.terms;
    ReservationRequest request = ardl::read(xml::parse(document, xml::kNoLimits), settings_.ignoredNamespaces);
    request.window = {own.info.startTime, own.info.endTime};
    if (std::exchange(request.additionalSlots, 0) > 0 && own.info.totalSlots()) request.slots = own.info.totalSlots();
    return {request, own.standIns};
}

ReservationManager::Terms ReservationManager::termsAfter(const Reservation& own,
                                                         const ReservationChange& change) const {
    Terms terms = termsOf(own);
    ReservationRequest& request = terms.request;
    const Interval window =
        windowAfter(terms.window(), change, reservationAbility(cluster_.capabilities()), system_.time());
    request.window = {window.start, window.end};
    if (change.slots.value_or(1) < 1) failElement(ErrorKind::Invalid, "Slots", "must be 1 or more");
    if (change.slots) request.slots = change.slots;
    for (const std::string& user : change.users.value_or(Strings())) {
        if (!isAccountName(user))
            failElement(ErrorKind::Invalid, "Users", "has \"{}\", which is no valid name", excerpt(user));
    }
    if (change.users) request.users = {change.users->begin(), change.users->end()};
    if (change.identities) request.identities = {change.identities->begin(), change.identities->end()};
    if (change.users || change.identities) terms.standIns = standInsFor(request, own.info.owner);
    return terms;
}

ReservationInfo ReservationManager::change(const Caller& caller, const std::string& name,
                                           const ReservationChange& change) {
    if (change == ReservationChange{})
        fail(ErrorKind::Invalid, "the change is empty; give a time, a size or users, or confirm it");
    if (change != ReservationChange{.confirms = change.confirms}) changeTerms(caller, name, change);
    if (change.confirms.value_or(false)) confirm(name);
    return current(name);
}

Reservation ReservationManager::changeable(const std::string& name) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    const Reservation* own = snapshot->ownReservations->named(name);
    if (own == nullptr)
        fail(ErrorKind::Unsupported,
             "reservation {} was not made through gridgate, so only the scheduler can change it", name);
    if (own->info.lapseTime && *own->info.lapseTime <= system_.time())
        fail(ErrorKind::ReservationRefused, "reservation {} was not confirmed, and lapsed at {}", name,
             formatTime(*own->info.lapseTime));
    if (const ReservationState state = current(name).state; isOver(state))
        fail(ErrorKind::ReservationRefused, "reservation {} is over ({})", name, nameOf(state));
    return *own;
}

void ReservationManager::confirm(const std::string& name) {
    const Lock lock(mutex_);
    Reservation own = changeable(name);
    if (!std::exchange(own.info.lapseTime, std::nullopt)) return;
    save(own);
    log::info("reservation {}: confirmed", name);
}

void ReservationManager::changeTerms(const Caller& caller, const std::string& name, const ReservationChange& change) {
    cluster_.requireOperator("ChangeReservation");
    cluster_.pollJobsNow();
    Lock lock(mutex_);
    Reservation own = changeable(name);
    const Result<Backend::Reservations> listing = cluster_.backend().reservations();
    if (!listing.done()) fail(ErrorKind::Unavailable, "cannot change reservation {} now: {}", name, listing.reason);
    const bool wasPending = own.pending.has_value();
    const bool hasLanded = wasPending && settleChange(own, listing.value, false);
    const ReservationInfo* listed = named(name, listing.value);
    if (listed == nullptr || own.pending)
        fail(ErrorKind::Unavailable, "cannot change reservation {} now: the scheduler does not list it as it should be",
             name);
    if (!wasPending || hasLanded) own.info = own.completed(*listed);

    const Terms wanted = termsAfter(own, change);
    const Status result = carryOut(caller, own, wanted, listing.value);
    lock.unlock();
    cluster_.pollClusterSoon();
    switch (result.verdict) {
    case Verdict::Done: return log::info("reservation {}: changed", name);
    case Verdict::TryAgain: fail(ErrorKind::Unavailable, "cannot change reservation {} now: {}", name, result.reason);
    case Verdict::Unknown:
        fail(ErrorKind::Unavailable,
             "cannot tell yet whether reservation {} was changed: {}; look at it later, or repeat the request", name,
             result.reason);
    case Verdict::Refused: break;
    }
    const bool hasBegun = own.info.startTime <= system_.time();
    fail(ErrorKind::ReservationRefused, "the change to reservation {} was refused: {}{}", name, result.reason,
         hasBegun ? "" : nextWindowFor(wanted.request, wanted.window(), name));
}

Alteration ReservationManager::alterationOf(const Reservation& own, const ReservationInfo& present, const Terms& from,
                                            const Terms& to) const {
    const bool resizes = to.request.slots != from.request.slots;
    ReservationRequest request = to.request;
    if (request.needsPlacing()) {
        request.hosts.clear();
        for (const HostSlots& part : present.resources) request.hosts.insert(part.hostName);
        if (!resizes) request.slots = present.totalSlots();
    } else if (resizes && ReservationFit::mayChange(request)) {
        request = planner().fitOf(request).placedOnIdleHosts();
    }
    const std::string& owner = own.info.owner;
    return {present, orderFor(own, request, to.standIns, to.window()), resizes,
            usersIn(from.request, from.standIns, owner) != usersIn(to.request, to.standIns, owner)};
}

Status ReservationManager::carryOut(const Caller& caller, Reservation& own, const Terms& wanted,
                                    const Backend::Reservations& listing) {
    const ReservationAbility& ability = checkReservation(wanted.request, cluster_.capabilities());
    const Terms before = termsOf(own);
    const Alteration alteration = alterationOf(own, own.info, before, wanted);
    const bool moves = alteration.movesStart() || alteration.movesEnd();
    if (!moves && !alteration.resizes && !alteration.changesUsers) {
        adopt(own, wanted, own.info);
        return {};
    }
    if (moves || alteration.resizes)
        checkReserversTerms(settings_, caller, alteration.order.request, *cluster_.snapshot(), system_.time());
    const std::vector<JobInfo> jobs = jobsIn(own.info.reservationName);
    for (const JobInfo& job : jobs) {
        if (const auto need = unmetNeedOf(job, alteration, wanted.request.slots, system_.time()))
            return {Verdict::Refused, fmt::format("a job in it needs {}; cancel that job first", *need)};
    }

    const bool mayRemake = ability.canRemake && jobs.empty() && (moves || alteration.resizes);
    const bool mayClash = ability.pinsCpus && moves && meetsAnother(alteration, listing);
    if (mayRemake && (alteration.resizes || mayClash)) return remake(caller, own, wanted);
    if (mayClash)
        return {Verdict::Refused,
                "another reservation has CPUs of its hosts then, and one with jobs cannot move to others"};
    if (alteration.resizes && hasWholeHosts(before.request))
        refuse("Slots", "cannot be changed, since the reservation has whole hosts; make another");
    cluster_.backend().translator().changeCommands(alteration);  // refuses by name what the scheduler cannot do
    own.pending = {xml::serialise(ardl::definitionOf(wanted.request)), wanted.standIns};
    save(own);
    const Status result = conclude(own, cluster_.backend().alter(alteration));
    return result.verdict == Verdict::Refused && mayRemake ? remake(caller, own, wanted) : result;
}

// Between the two commands its CPUs are free for others, so the planner must first have seen room for the new one.
Status ReservationManager::remake(const Caller& caller, Reservation& own, Terms wanted) {
    const Interval window{std::max(wanted.window().start, system_.time()), wanted.window().end};
    wanted.request.window.start = window.start;
    const Planner plan = planner(own.info.reservationName);
    const std::optional<ReservationRequest> placed = plan.placed(wanted.request, window);
    if (!placed || plan.windows(wanted.request, window.length(), window).empty())
        return {Verdict::Refused, "too few CPUs are free then"};
    checkReserversTerms(settings_, caller, *placed, plan.snapshot(), system_.time());
    const ReservationOrder order = orderFor(own, *placed, wanted.standIns, window);
    cluster_.backend().translator().reservationText(order);

    own.pending = {xml::serialise(ardl::definitionOf(wanted.request)), wanted.standIns, true};
    save(own);
    Status result = cluster_.backend().unreserve(own.info.reservationName);
    if (result.done()) result = cluster_.backend().reserve(order);
    return conclude(own, result);
}

// The listing decides, whatever the command has said.
Status ReservationManager::conclude(Reservation& own, const Status& result) {
    const bool mayStillLand = result.done() || result.verdict == Verdict::Unknown;
    const Result<Backend::Reservations> listing = cluster_.backend().reservations();
    if (listing.done() && settleChange(own, listing.value, mayStillLand)) return {};
    if (own.cancelled) return {Verdict::Refused, result.reason + "; and it could not be put back, so it is gone"};
    if (own.pending)
        return {Verdict::Unknown, result.done() ? "the scheduler does not show the change" : result.reason};
    return mayStillLand ? Status{Verdict::Refused, "the scheduler made only a part of it, which was undone"} : result;
}

// True if the pending change has taken effect. It stays pending if it may yet, or if undoing a part of it has failed.
bool ReservationManager::settleChange(Reservation& own, const Backend::Reservations& listing, bool mayStillLand) {
    const ReservationAbility& ability = reservationAbility(cluster_.capabilities());
    const Terms before = termsOf(own);
    const Terms wanted{ardl::read(xml::parse(own.pending->terms, xml::kNoLimits)), own.pending->standIns};
    const ReservationInfo* listed = named(own.info.reservationName, listing);
    if (listed == nullptr) {
        restoreIfRemoved(own);
        return false;
    }
    const auto usersOf = [&](const Terms& terms) { return usersIn(terms.request, terms.standIns, own.info.owner); };
    const Alteration forth = alterationOf(own, own.info, before, wanted);
    const bool isUntouched = listed->startTime == own.info.startTime && listed->endTime == own.info.endTime &&
                             listed->totalSlots() == own.info.totalSlots();
    const bool keepsItsHosts = ability.wholeHosts == WholeHosts::Always || hasWholeHosts(before.request);
    const bool lacksShrinking =
        isUntouched && forth.resizes && !keepsItsHosts && forth.order.slots < listed->totalSlots();
    if (shows(*listed, forth, usersOf(before), ability, system_.time()) && !lacksShrinking) {
        adopt(own, wanted, *listed);
        return true;
    }

    Alteration back = alterationOf(own, *listed, wanted, before);
    back.resizes = back.resizes && listed->totalSlots() != own.info.totalSlots();
    const bool isAsItWas = isUntouched && shows(*listed, back, usersOf(wanted), ability, system_.time());
    if (isAsItWas && mayStillLand) return false;
    if (const Status undone = isAsItWas ? Status{} : undo(back); !undone.done()) {
        log::error("a part of a change to reservation {} cannot be undone: {}", listed->reservationName, undone.reason);
        if (undone.verdict != Verdict::Refused) return false;
    }
    own.pending.reset();
    save(own);
    return false;
}

Status ReservationManager::undo(const Alteration& back) {
    try {
        return cluster_.backend().alter(back);
    } catch (const Error& error) {
        return {Verdict::Refused, error.what()};
    }
}

void ReservationManager::adopt(Reservation& own, const Terms& terms, const ReservationInfo& listed) {
    own.terms = xml::serialise(ardl::definitionOf(terms.request));
    own.standIns = terms.standIns;
    own.info.identities = {terms.request.identities.begin(), terms.request.identities.end()};
    own.info = own.completed(listed);
    own.pending.reset();
    save(own);
}

// For a reservation that the scheduler no longer lists. If it was removed for its pending change, it is ordered again
// as it was. While the scheduler is failing, the change stays pending.
void ReservationManager::restoreIfRemoved(Reservation& own) {
    const Terms before = termsOf(own);
    if (!own.pending->remakes || before.window().end <= system_.time()) {
        own.pending.reset();
        return save(own);
    }
    const Interval window{std::max(before.window().start, system_.time()), before.window().end};
    ReservationRequest request = alterationOf(own, own.info, before, before).order.request;
    if (request.needsPlacing() && hasWholeHosts(before.request)) request.slots.reset();
    const Result<ReservationInfo> made = cluster_.backend().reserve(orderFor(own, request, {}, window));
    if (made.done()) return adopt(own, before, made.value);
    if (made.verdict != Verdict::Refused) return;
    log::error("reservation {} was removed for a change, and cannot be made again: {}", own.info.reservationName,
               made.reason);
    own.pending.reset();
    own.cancelled = true;
    save(own);
}

}  // namespace gridgate
