#include "service/core/reservation_desk.h"

#include "ardl/reservation_definition.h"
#include "backends/reservation_windows.h"
#include "backends/translation.h"
#include "service/core/reservation_rights.h"
#include "system/random.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

// How long a command that timed out is given to take effect after all.
constexpr Seconds kIntentLifetime(600);

// How long a forced cancellation waits for its jobs to go.
constexpr Seconds kClearingTime(20);

bool fulfils(const SchedulerReservation& listed, const Reservation& intent) {
    if (isOver(listed.info.state) || isAmong(listed.info.reservationName, intent.lookalikes)) return false;
    if (!listed.tag.empty()) return listed.tag == intent.tag;
    const ReservationInfo& info = listed.info;
    return info.startTime == intent.info.startTime && info.endTime == intent.info.endTime &&
           (info.owner == intent.info.owner || isAmong(intent.info.owner, info.users));
}

[[noreturn]] void failUnknownReservation(const std::string& name) {
    fail(ErrorKind::UnknownReservation, "there is no reservation \"{}\"", excerpt(name));
}

}  // namespace

ReservationDesk::ReservationDesk(const Context& context, const Monitor& monitor, const JobControl& control)
    : context_(context), monitor_(monitor), control_(control) {
    for (const Reservation& reservation : context.store.loadReservations())
        byTag_[reservation.tag] = std::make_shared<Reservation>(reservation);
    publish();
}

ReservationInfo ReservationDesk::create(const Caller& caller, const xml::Element& definition, const std::string& key) {
    const ReservationRequest request = ardl::read(definition, context_.settings.ignoredNamespaces);
    xml::locatingProblems(definition, [&] { checkReservation(request, context_.backend.capabilities()); });
    requireOperator(context_, "CreateReservation");
    const std::lock_guard lock(mutex_);
    if (std::optional<ReservationInfo> earlier = repeatOf(caller, request, key)) return *earlier;
    checkReserversLimits(context_, caller, request);

    Reservation reservation;
    reservation.tag = randomHex(8);
    reservation.owner = caller.identity;
    reservation.key = key;
    reservation.document = xml::serialise(definition);
    reservation.info.label = request.name;
    reservation.info.owner = caller.account;
    ReservationInfo granted = xml::locatingProblems(
        definition, [&] { return search(reservation, context_.system.as(caller.account).account(), request); });
    takeBackIfTooLarge(caller, granted, reservation.tag);
    return granted;
}

// A scheduler may grant whole hosts for a few slots.
void ReservationDesk::takeBackIfTooLarge(const Caller& caller, const ReservationInfo& granted, const std::string& tag) {
    try {
        checkReserversSlots(context_, caller, granted.totalSlots().value_or(0));
    } catch (const Error&) {
        Reservation excessive = *byTag_.at(tag);
        excessive.key.clear();
        excessive.cancelled = context_.backend.unreserve(granted.reservationName).done();
        if (!excessive.cancelled)
            log::error("reservation {} is over the limit, and cannot be removed", granted.reservationName);
        save(excessive);
        throw;
    }
}

std::optional<ReservationInfo> ReservationDesk::repeatOf(const Caller& caller, const ReservationRequest& request,
                                                         const std::string& key) {
    const auto found = std::ranges::find_if(byTag_, [&](const auto& entry) {
        return !key.empty() && entry.second->key == key && entry.second->owner == caller.identity;
    });
    if (found == byTag_.end()) return std::nullopt;
    Reservation earlier = *found->second;
    if (ardl::read(xml::parse(earlier.document, xml::kNoLimits), context_.settings.ignoredNamespaces) != request) {
        fail(ErrorKind::Invalid, "the idempotency key \"{}\" was used for a different reservation{}; use a new key",
             excerpt(key), earlier.granted ? ", " + earlier.info.reservationName : "");
    }
    if (!earlier.granted) {
        const Result<Backend::Reservations> listing = context_.backend.reservations();
        if (!listing.done()) fail(ErrorKind::Unavailable, "cannot tell yet whether it was made: {}", listing.reason);
        if (!adoptFrom(listing.value, earlier)) {
            earlier.key.clear();
            earlier.superseded = true;
            save(earlier);
            return std::nullopt;
        }
    }
    return current(earlier.info.reservationName);
}

ReservationInfo ReservationDesk::search(Reservation reservation, const Account& account,
                                        const ReservationRequest& request) {
    const ReservationAbility& ability = reservationAbility(context_.backend.capabilities());
    const std::set<Time> ends = hasRoomToMove(request.window) ? knownEnds() : std::set<Time>();
    const std::vector<Interval> windows = windowsToTry(request.window, ability, context_.now(), ends);
    const Result<Backend::Reservations> listing = context_.backend.reservations();
    if (!listing.done()) fail(ErrorKind::Unavailable, "cannot reserve now: {}", listing.reason);
    std::string refusal;
    for (const Interval& window : windows) {
        for (const std::optional<int64_t>& slots : sizesToTry(request)) {
            const Status result = attempt(
                reservation, {reservation.tag, account, request, window, slots, context_.knownHosts()}, listing.value);
            if (result.done()) return current(reservation.info.reservationName);
            if (result.verdict == Verdict::Unknown) {
                fail(ErrorKind::Unavailable,
                     "cannot tell whether the reservation was made: {}; repeat the request with "
                     "the same idempotency key, or look at the list",
                     result.reason);
            }
            drop(reservation.tag);
            if (result.verdict == Verdict::TryAgain)
                fail(ErrorKind::Unavailable, "cannot reserve now: {}", result.reason);
            if (window == windows.front()) refusal = result.reason;
        }
    }
    const std::string scope = windows.size() > 1 ? fmt::format(" at each of {} start times", windows.size()) : "";
    fail(ErrorKind::ReservationRefused, "the reservation was refused{}: {}", scope, refusal);
}

// No list of phrases tells a refusal from a lost answer for certain, so after either the reservation is looked for.
Status ReservationDesk::attempt(Reservation& reservation, const ReservationOrder& order,
                                const Backend::Reservations& before) {
    context_.backend.translator().reservationText(order);  // refuses by name what cannot be expressed
    reservation.info.startTime = order.window.start;
    reservation.info.endTime = order.window.end;
    reservation.lookalikes.clear();
    for (const SchedulerReservation& listed : before) {
        if (fulfils(listed, reservation)) reservation.lookalikes.push_back(listed.info.reservationName);
    }
    save(reservation);
    const Result<ReservationInfo> result = context_.backend.reserve(order);
    if (result.done()) grant(reservation, result.value);
    if (result.done() || result.verdict == Verdict::TryAgain) return {result.verdict, result.reason};
    const Result<Backend::Reservations> after = context_.backend.reservations();
    if (adoptFrom(after.value, reservation)) return {};
    return {after.done() ? result.verdict : Verdict::Unknown, result.reason};
}

const ReservationInfo* ReservationDesk::findFor(const Reservation& intent, const Backend::Reservations& listing) const {
    for (const SchedulerReservation& listed : listing) {
        const auto hasIt = [&](const auto& own) {
            return own.second->info.reservationName == listed.info.reservationName;
        };
        if (fulfils(listed, intent) && std::ranges::none_of(byTag_, hasIt)) return &listed.info;
    }
    return nullptr;
}

bool ReservationDesk::adoptFrom(const Backend::Reservations& listing, Reservation& intent) {
    const ReservationInfo* found = findFor(intent, listing);
    if (found != nullptr) grant(intent, *found);
    return found != nullptr;
}

void ReservationDesk::grant(Reservation& reservation, ReservationInfo granted) {
    granted.label = reservation.info.label;
    granted.owner = reservation.info.owner;
    reservation.info = std::move(granted);
    reservation.granted = true;
    save(reservation);
    log::info("reservation {}: granted to {}", reservation.info.reservationName, reservation.owner);
    context_.surveying.nudge();
}

ReservationInfo ReservationDesk::cancel(const Caller& caller, const std::string& name, bool force) {
    reservationAbility(context_.backend.capabilities());
    context_.surveying.refresh(kLongestRefresh);
    ReservationInfo info = current(name);
    const Standing standing = standingOf(context_, caller, info);
    if (standing == Standing::Stranger) failUnknownReservation(name);
    if (standing != Standing::Owner)
        fail(ErrorKind::Forbidden, "reservation {} is open to you, but not yours to cancel", name);
    if (isOver(info.state)) return info;

    requireOperator(context_, "CancelReservation");
    clearJobsFrom(caller, name, force);
    const Status result = context_.backend.unreserve(name);
    if (!result.done()) {
        fail(result.verdict == Verdict::Refused ? ErrorKind::ReservationRefused : ErrorKind::Unavailable,
             "cannot cancel reservation {}: {}", name, result.reason);
    }
    std::unique_lock lock(mutex_);
    for (const auto& [tag, known] : byTag_) {
        if (known->info.reservationName != name) continue;
        Reservation own = *known;
        own.cancelled = true;
        save(own);
    }
    lock.unlock();
    log::info("reservation {}: cancelled", name);
    context_.surveying.refresh(kLongestRefresh);
    info.state = ReservationState::Cancelled;
    return info;
}

void ReservationDesk::clearJobsFrom(const Caller& caller, const std::string& name, bool force) const {
    context_.following.refresh(kLongestRefresh);
    Strings ours;
    Strings all;
    std::vector<JobHandle> others;
    for (const JobInfo& job : monitor_.jobs().records) {
        if (job.reservationId != name || job.jobStatus == JobStatus::Done) continue;
        if (!context_.isSeenBy(caller, job))
            fail(ErrorKind::ReservationInUse,
                 "reservation {} is in use by other people's jobs; wait, or ask an admin to force it", name);
        all.push_back(job.activityId.empty() ? job.jobId : job.activityId);
        if (job.activityId.empty()) others.push_back({job.jobId, job.ownerName});
        if (!job.activityId.empty()) ours.push_back(job.activityId);
    }
    if (all.empty()) return;
    if (!force) {
        fail(ErrorKind::ReservationInUse, "reservation {} is in use by {}; wait, or force it, which cancels those jobs",
             name, excerpt(join(all, ", "), 200));
    }
    control_.cancel(ours, fmt::format("its reservation {} was cancelled", name));
    if (!others.empty()) context_.backend.control(JobAction::Cancel, others);
    control_.wait(ours, kClearingTime);
}

std::string ReservationDesk::preview(const Caller& caller, const xml::Element& definition) const {
    const ReservationRequest request = ardl::read(definition, context_.settings.ignoredNamespaces);
    return xml::locatingProblems(definition, [&] {
        return previewReservation(request, context_.system.as(caller.account).account(), context_.knownHosts(),
                                  context_.now(), context_.backend.translator());
    });
}

void ReservationDesk::tidy() {
    const std::unique_lock lock(mutex_, std::try_to_lock);  // a caller that holds it may be waiting for this thread
    if (!lock) return;
    const Reading<Backend::Reservations> listing = context_.board.current()->reservations;
    for (const auto& [tag, known] : std::map(byTag_)) {
        if (known->granted) {
            const Instant over = known->cancelled ? known->changed : known->info.endTime.value_or(context_.now());
            if (context_.system.now() - over > context_.settings.retention) drop(tag);
        } else if (const ReservationInfo* landed = findFor(*known, *listing.value)) {
            Reservation intent = *known;
            if (!intent.superseded) grant(intent, *landed);
            if (intent.superseded && context_.backend.unreserve(landed->reservationName).done()) drop(tag);
        } else if (listing.begun > known->changed + kIntentLifetime) {
            drop(tag);
        }
    }
}

void ReservationDesk::save(Reservation& reservation) {
    reservation.changed = context_.system.now();
    context_.store.saveReservation(reservation);
    byTag_[reservation.tag] = std::make_shared<Reservation>(reservation);
    publish();
}

void ReservationDesk::drop(const std::string& tag) {
    context_.store.removeReservation(tag);
    byTag_.erase(tag);
    publish();
}

void ReservationDesk::publish() const {
    const auto all = std::make_shared<const OwnReservations>(byTag_);
    context_.board.update([&](Snapshot& snapshot) { snapshot.ownReservations = all; });
}

ReservationInfo ReservationDesk::current(const std::string& name) const {
    if (auto found = findReservation(*context_.board.current(), name, context_.now())) return *found;
    failUnknownReservation(name);
}

std::set<Time> ReservationDesk::knownEnds() const {
    std::set<Time> ends;
    for (const ReservationInfo& reservation : monitor_.reservations().records) {
        if (reservation.endTime) ends.insert(*reservation.endTime);
    }
    for (const JobInfo& job : monitor_.jobs().records) {
        if (job.estEndTime) ends.insert(*job.estEndTime + Seconds(1));  // its fraction of a second was dropped
    }
    return ends;
}

}  // namespace gridgate
