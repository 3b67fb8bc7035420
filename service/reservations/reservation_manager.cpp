#include "service/reservations/reservation_manager.h"

#include "ardl/reservation_definition.h"
#include "backends/reservation_windows.h"
#include "backends/translation.h"
#include "service/reservations/limits.h"
#include "system/random.h"
#include "xml/parser.h"
#include "xml/writer.h"

namespace gridgate {
namespace {

// How long a forced cancellation waits for its jobs to go.
constexpr Seconds kClearingTime(20);

bool fulfils(const SchedulerReservation& listed, const Reservation& intent) {
    if (isOver(listed.info.state) || isAmong(listed.info.reservationName, intent.lookalikes)) return false;
    if (!listed.tag.empty()) return listed.tag == intent.tag;
    const ReservationInfo& info = listed.info;
    return info.startTime == intent.info.startTime && info.endTime == intent.info.endTime &&
           (info.owner == intent.info.owner || isAmong(intent.info.owner, info.users));
}

}  // namespace

Error unknownReservation(const std::string& name) {
    return {ErrorKind::UnknownReservation, Problem{fmt::format("there is no reservation \"{}\"", excerpt(name))}};
}

ReservationManager::ReservationManager(const Settings& settings, System& system, Store& store, const JobTable& jobs,
                                       JobWaits& waits, Cluster& cluster, const InfoQueries& queries,
                                       const JobControl& control, const Drains& drains, AccountsOf accountsOf)
    : settings_(settings),
      system_(system),
      store_(store),
      jobs_(jobs),
      waits_(waits),
      cluster_(cluster),
      queries_(queries),
      control_(control),
      drains_(drains),
      accountsOf_(std::move(accountsOf)) {
    for (const Reservation& reservation : store.loadReservations())
        byTag_[reservation.tag] = std::make_shared<Reservation>(reservation);
    publish();
    cluster.afterClusterPoll([this] { tidy(); });
}

ReservationInfo ReservationManager::create(const Caller& caller, const xml::Element& definition,
                                           const std::string& key) {
    Reservation reservation;
    reservation.key = key;
    return xml::locatingProblems(definition, [&] { return make(caller, definition, reservation); });
}

ReservationInfo ReservationManager::createFor(const std::string& job, const Caller& caller,
                                              const ReservationRequest& request, const std::string& key) {
    Reservation reservation;
    reservation.key = key;
    reservation.forJob = job;
    return make(caller, ardl::definitionOf(request), reservation);
}

ReservationInfo ReservationManager::make(const Caller& caller, const xml::Element& definition,
                                         Reservation reservation) {
    const ReservationRequest request = ardl::read(definition, settings_.ignoredNamespaces);
    const ReservationAbility& ability = checkReservation(request, cluster_.capabilities());
    cluster_.requireOperator("CreateReservation");
    reservation.tag = randomHex(8);
    reservation.owner = caller.identity;
    reservation.document = xml::serialise(definition);
    reservation.provisional = request.provisional;
    reservation.info.label = request.name;
    reservation.info.owner = caller.account;
    reservation.info.queue = request.queue;
    reservation.info.gpus = request.gpus;
    reservation.info.gpuModel = request.gpuModel;
    reservation.info.identities = {request.identities.begin(), request.identities.end()};

    Lock lock(mutex_);
    if (std::optional<ReservationInfo> earlier = repeatOf(reservation, request)) return *earlier;
    drains_.requireOpen(caller.membership.vo, {request.queue});
    checkQueue(request.queue, caller);
    reservation.standIns = standInsFor(request, caller.account);
    checkReserversLimits(settings_, caller,
                         ReservationFit::mayChange(request) ? planner().fitOf(request).placedOnIdleHosts() : request,
                         *cluster_.snapshot(), system_.time());
    const std::vector<Interval> windows = windowsToTry(request.window, ability, system_.time(), likelyStarts(request));
    const Result<ReservationInfo> granted = search(reservation, request, windows);
    if (granted.done()) {
        takeBackIfTooLarge(caller, granted.value, reservation.tag);
        return granted.value;
    }
    lock.unlock();
    const std::string scope = windows.size() > 1 ? fmt::format(" at each of {} start times", windows.size()) : "";
    fail(ErrorKind::ReservationRefused, "the reservation was refused{}: {}{}", scope, granted.reason,
         nextWindowFor(request, windows.front()));
}

// The operator makes the reservation, so the scheduler would not ask whether the caller may use the queue.
void ReservationManager::checkQueue(const std::string& queue, const Caller& caller) const {
    if (queue.empty()) return;
    const Account account = system_.as(caller.account).account();
    Strings names;
    for (const QueueInfo& each : queuesOpenTo(caller.membership.vo, *cluster_.snapshot(), settings_)) {
        if (mayUse(account, each)) names.push_back(each.queueName);
    }
    if (!isAmong(queue, names))
        refuse("Queue", "{} is not among those that you may use: {}", excerpt(queue), join(names, ", "));
}

// The scheduler knows only accounts, and a pool account is not leased until its holder first calls.
Strings ReservationManager::standInsFor(const ReservationRequest& request, const std::string& owner) const {
    std::set<std::string> accounts;
    for (const std::string& identity : request.identities) {
        std::set<std::string> possible = accountsOf_(identity);
        if (possible.empty())
            refuse("Identity", "{} is nobody that this service has an account for; give it as /v1/me does",
                   excerpt(identity));
        accounts.merge(possible);
    }
    std::erase_if(accounts, [&](const std::string& each) { return each == owner || request.users.contains(each); });
    return {accounts.begin(), accounts.end()};
}

ReservationOrder ReservationManager::orderFor(const Reservation& reservation, ReservationRequest request,
                                              const Strings& standIns, Interval window) const {
    request.users.insert(standIns.begin(), standIns.end());
    const std::optional<int64_t> slots = request.slots;
    return {reservation.tag,      system_.as(reservation.info.owner).account(), std::move(request), window, slots,
            cluster_.knownHosts()};
}

// A scheduler may grant whole hosts for a few slots.
void ReservationManager::takeBackIfTooLarge(const Caller& caller, const ReservationInfo& granted,
                                            const std::string& tag) {
    try {
        checkReserversSlots(settings_, caller, granted.totalSlots().value_or(0));
    } catch (const Error&) {
        Reservation excessive = *byTag_.at(tag);
        excessive.key.clear();
        excessive.cancelled = cluster_.backend().unreserve(granted.reservationName).done();
        if (!excessive.cancelled)
            log::error("reservation {} is over the limit, and cannot be removed", granted.reservationName);
        save(excessive);
        throw;
    }
}

// A job's reservation is found only by a job's key. One that has been given back is not found at all, since its job
// was never stored, or has been removed with its key.
std::optional<ReservationInfo> ReservationManager::repeatOf(const Reservation& again,
                                                            const ReservationRequest& request) {
    const std::string& key = again.key;
    const auto found = std::ranges::find_if(byTag_, [&](const auto& entry) {
        const Reservation& each = *entry.second;
        const bool isOfKind = again.forJob.empty() ? each.forJob.empty() : !each.forJob.empty() && !each.cancelled;
        return !key.empty() && each.key == key && each.owner == again.owner && isOfKind;
    });
    if (found == byTag_.end()) return std::nullopt;
    Reservation earlier = *found->second;
    if (ardl::read(xml::parse(earlier.document, xml::kNoLimits), settings_.ignoredNamespaces) != request) {
        fail(ErrorKind::KeyReused, "the idempotency key \"{}\" was used for a different reservation{}; use a new key",
             excerpt(key), earlier.granted ? ", " + earlier.info.reservationName : "");
    }
    if (!earlier.granted) {
        const Result<Backend::Reservations> listing = cluster_.backend().reservations();
        if (!listing.done()) fail(ErrorKind::Unavailable, "cannot tell yet whether it was made: {}", listing.reason);
        if (!adoptFrom(listing.value, earlier)) {
            earlier.key.clear();
            earlier.superseded = true;
            save(earlier);
            return std::nullopt;
        }
    }
    if (earlier.forJob != again.forJob && !jobs_.find(earlier.forJob)) {
        earlier.forJob = again.forJob;
        save(earlier);
    }
    return current(earlier.info.reservationName);
}

// A refusal is given back, and any other failure thrown.
Result<ReservationInfo> ReservationManager::search(Reservation reservation, const ReservationRequest& request,
                                                   const std::vector<Interval>& windows) {
    const Result<Backend::Reservations> listing = cluster_.backend().reservations();
    if (!listing.done()) fail(ErrorKind::Unavailable, "cannot reserve now: {}", listing.reason);
    const std::optional<Planner> plan = ReservationFit::mayChange(request) ? std::optional(planner()) : std::nullopt;
    Status refusal{Verdict::Refused, "too few of the hosts that suit it are free then"};
    for (const Interval& window : windows) {
        const std::optional<ReservationRequest> placed = plan ? plan->placed(request, window) : request;
        if (!placed) continue;
        ReservationOrder order = orderFor(reservation, *placed, reservation.standIns, window);
        for (const std::optional<int64_t>& slots : sizesToTry(*placed)) {
            order.slots = slots;
            const Status result = attempt(reservation, order, listing.value);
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
            if (window == windows.front()) refusal = result;
        }
    }
    return refusal;
}

// No list of phrases tells a refusal from a lost answer for certain, so after either the reservation is looked for.
Status ReservationManager::attempt(Reservation& reservation, const ReservationOrder& order,
                                   const Backend::Reservations& before) {
    cluster_.backend().translator().reservationText(order);  // refuses by name what cannot be expressed
    reservation.info.startTime = order.window.start;
    reservation.info.endTime = order.window.end;
    reservation.lookalikes.clear();
    for (const SchedulerReservation& listed : before) {
        if (fulfils(listed, reservation)) reservation.lookalikes.push_back(listed.info.reservationName);
    }
    save(reservation);
    const Result<ReservationInfo> result = cluster_.backend().reserve(order);
    if (result.done()) grant(reservation, result.value);
    if (result.done() || result.verdict == Verdict::TryAgain) return {result.verdict, result.reason};
    const Result<Backend::Reservations> after = cluster_.backend().reservations();
    if (adoptFrom(after.value, reservation)) return {};
    return {after.done() ? result.verdict : Verdict::Unknown, result.reason};
}

const ReservationInfo* ReservationManager::findFor(const Reservation& intent,
                                                   const Backend::Reservations& listing) const {
    for (const SchedulerReservation& listed : listing) {
        const auto hasIt = [&](const auto& own) {
            return own.second->info.reservationName == listed.info.reservationName;
        };
        if (fulfils(listed, intent) && std::ranges::none_of(byTag_, hasIt)) return &listed.info;
    }
    return nullptr;
}

bool ReservationManager::adoptFrom(const Backend::Reservations& listing, Reservation& intent) {
    const ReservationInfo* found = findFor(intent, listing);
    if (found != nullptr) grant(intent, *found);
    return found != nullptr;
}

void ReservationManager::grant(Reservation& reservation, ReservationInfo granted) {
    if (reservation.provisional) reservation.info.lapseTime = system_.time() + *reservation.provisional;
    reservation.info = reservation.completed(std::move(granted));
    reservation.granted = true;
    save(reservation);
    log::info("reservation {}: granted to {}", reservation.info.reservationName, reservation.owner);
    cluster_.pollClusterSoon();
}

ReservationInfo ReservationManager::lookUp(const std::string& name) {
    reservationAbility(cluster_.capabilities());  // refuses a backend that has no reservations
    cluster_.pollClusterNow();
    return current(name);
}

ReservationInfo ReservationManager::cancel(const Caller& caller, ReservationInfo info, bool force) {
    const std::string name = info.reservationName;
    if (isOver(info.state)) return info;

    cluster_.requireOperator("CancelReservation");
    clearJobsFrom(caller, name, force);
    const Status result = cluster_.backend().unreserve(name);
    if (!result.done()) {
        fail(result.verdict == Verdict::Refused ? ErrorKind::ReservationRefused : ErrorKind::Unavailable,
             "cannot cancel reservation {}: {}", name, result.reason);
    }
    Lock lock(mutex_);
    for (const auto& [tag, known] : byTag_) {
        if (known->info.reservationName != name) continue;
        Reservation own = *known;
        own.cancelled = true;
        save(own);
    }
    lock.unlock();
    log::info("reservation {}: cancelled", name);
    cluster_.pollClusterNow();
    info.state = ReservationState::Cancelled;
    return info;
}

bool ReservationManager::hasLapsed(const std::string& tag) {
    const Lock lock(mutex_);
    const auto found = byTag_.find(tag);
    return found != byTag_.end() && found->second->info.lapseTime && *found->second->info.lapseTime <= system_.time();
}

std::vector<JobInfo> ReservationManager::jobsIn(const std::string& name) const {
    std::vector<JobInfo> found;
    queries_.forEachUnfinished([&](const JobInfo& job, int64_t /*count*/) {
        if (job.reservationId == name && !job.hasLeftQueue()) found.push_back(job);
    });
    return found;
}

void ReservationManager::clearJobsFrom(const Caller& caller, const std::string& name, bool force) const {
    cluster_.pollJobsNow();
    Strings ours;
    Strings all;
    std::vector<JobHandle> others;
    for (const JobInfo& job : jobsIn(name)) {
        if (!jobs_.isSeenBy(caller, job))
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
    if (!others.empty()) cluster_.backend().control(JobAction::Cancel, others);
    waits_.await(
        ours, [](const Job& job) { return job.isEnded(); }, kClearingTime);
}

std::string ReservationManager::preview(const Caller& caller, const xml::Element& definition) const {
    const ReservationRequest request = ardl::read(definition, settings_.ignoredNamespaces);
    return xml::locatingProblems(definition, [&] {
        return previewReservation(request, system_.as(caller.account).account(), cluster_.knownHosts(), system_.time(),
                                  cluster_.backend().translator());
    });
}

// Settles the intents that a crash or a time-out has left open, and drops what is past its retention.
void ReservationManager::tidy() {
    if (!mutex_.tryLock()) return;  // a caller that holds it may be waiting for the poll that this thread runs
    const Lock lock(mutex_, std::adopt_lock);
    const Reading<Backend::Reservations> listing = cluster_.snapshot()->reservations;
    for (const auto& [tag, known] : std::map(byTag_)) {
        if (known->pending && !known->cancelled) {
            Reservation own = *known;
            if (listing.begun > own.changed)
                settleChange(own, *listing.value, listing.begun < own.changed + kIntentLifetime);
        } else if (known->granted) {
            const Instant over = known->cancelled ? known->changed : known->info.endTime.value_or(system_.time());
            if (system_.now() - over > settings_.retention) drop(tag);
        } else if (const ReservationInfo* landed = findFor(*known, *listing.value)) {
            Reservation intent = *known;
            if (!intent.superseded) grant(intent, *landed);
            if (intent.superseded && cluster_.backend().unreserve(landed->reservationName).done()) drop(tag);
        } else if (listing.begun > known->changed + kIntentLifetime) {
            drop(tag);
        }
    }
}

void ReservationManager::save(Reservation& reservation) {
    reservation.changed = system_.now();
    store_.saveReservation(reservation);
    byTag_[reservation.tag] = std::make_shared<Reservation>(reservation);
    publish();
}

void ReservationManager::drop(const std::string& tag) {
    store_.removeReservation(tag);
    byTag_.erase(tag);
    publish();
}

void ReservationManager::publish() const {
    const auto all = std::make_shared<const OwnReservations>(byTag_);
    cluster_.cache().update([&](Snapshot& snapshot) { snapshot.ownReservations = all; });
}

ReservationInfo ReservationManager::current(const std::string& name) const {
    if (auto found = findReservation(*cluster_.snapshot(), name, system_.time())) return *found;
    throw unknownReservation(name);
}

}  // namespace gridgate
