#include "backends/local/local_backend.h"

#include "backends/local/booking_rules.h"
#include "backends/local/starter.h"
#include "backends/site_rules.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate::local {
namespace {

constexpr Milliseconds kTick(200);
constexpr Milliseconds kIdleTick(60'000);

struct Move {
    JobAction action;
    LocalState from;
    LocalState to;
};

constexpr Move kMoves[] = {
    {JobAction::Hold, LocalState::queued, LocalState::held},
    {JobAction::Requeue, LocalState::queued, LocalState::held},
    {JobAction::Release, LocalState::held, LocalState::queued},
    {JobAction::Suspend, LocalState::running, LocalState::suspended},
    {JobAction::Resume, LocalState::suspended, LocalState::running},
};

template <class Action>
auto asResult(Action action) -> decltype(action()) {
    try {
        return action();
    } catch (const Error& error) {
        return Status{error.kind() == ErrorKind::Unavailable ? Verdict::TryAgain : Verdict::Refused, error.what()};
    }
}

}  // namespace

LocalBackend::LocalBackend(const Settings& settings, System& system)
    : settings_(settings),
      system_(system),
      translator_(settings),
      spool_(system.asService(), settings.stateDir / "local"),
      supervisor_(system, spool_, settings.local.killGrace),
      jobs_(spool_.loadJobs()),
      reservations_(spool_.loadReservations()),
      folders_("starting local jobs", {.widthPerAccount = 4, .width = 16, .backlog = 16}) {
    for (auto& [id, job] : jobs_) {
        if (job.hasProcesses()) active_.insert(id);
        try {
            supervisor_.recover(job);
        } catch (const Error& error) {  // one account's trouble must not keep the service from starting
            log::error("local job {}: {}", id, error.what());
        }
    }
    folders_.start();
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

LocalBackend::~LocalBackend() {
    folders_.stop();
}

void LocalBackend::run(const std::stop_token& stop) {
    const std::stop_callback wakeToStop(stop, [this] { supervisor_.wake(); });
    while (!stop.stop_requested()) {
        Lock lock(mutex_);
        advance();
        const bool idle = jobs_.empty() && reservations_.empty();
        lock.unlock();
        supervisor_.await(idle ? kIdleTick : kTick);
    }
}

void LocalBackend::reconsider() {
    placementIsDue_ = true;
    advance();
}

void LocalBackend::advance() {
    bool changed = true;
    try {
        const Instant now = system_.now();
        const bool jobsEnded = checkRunningJobs();
        const bool isBoundary = now >= nextBoundary_;
        const bool reservationsEnded = isBoundary && expireReservations(now);
        const bool looksAgain = (reasonsAreOld_ || !faults_.isEmpty()) && system_.steadyNow() >= nextFullPass_;
        const bool due = std::exchange(placementIsDue_, false) || jobsEnded || isBoundary || looksAgain;
        changed = (due && startWhatFits(now)) || jobsEnded || reservationsEnded;
        lastFailure_.clear();
    } catch (const std::exception& error) {
        placementIsDue_ = true;
        if (std::exchange(lastFailure_, error.what()) != error.what()) log::error("local backend: {}", error.what());
    }
    if (changed && listener_) listener_();
}

bool LocalBackend::checkRunningJobs() {
    bool changed = false;
    std::erase_if(active_, [&](int64_t id) REQUIRES(mutex_) {
        const auto found = jobs_.find(id);
        return found == jobs_.end() || !(found->second.hasProcesses() || found->second.isStarting);
    });
    for (const int64_t id : active_) {
        LocalJob& job = jobs_.at(id);
        try {
            changed = (job.hasProcesses() && supervisor_.check(job)) || changed;
        } catch (const Error& error) {
            if (std::exchange(job.reason, error.what()) != error.what())
                log::error("local job {}: {}", id, error.what());
        }
        if (job.isUnsettled && faults_.inTheWayOf(job, system_.steadyNow()) == nullptr && settling_.insert(id).second)
            folders_.post(job.owner, "", [this, copy = job] { settle(copy); });
    }
    return changed;
}

std::vector<const LocalJob*> LocalBackend::jobsTakingRoom() const {
    std::vector<const LocalJob*> jobs;
    for (const int64_t id : active_) {
        if (const auto found = jobs_.find(id); found != jobs_.end() && found->second.takesRoom())
            jobs.push_back(&found->second);
    }
    return jobs;
}

bool LocalBackend::expireReservations(Instant now) {
    const auto expire = [&](const auto& entry) REQUIRES(mutex_) {
        const LocalReservation& reservation = entry.second;
        if (now < reservation.end) return false;
        for (const LocalJob* job : jobsTakingRoom()) {
            if (job->reservation != reservation.id || !job->hasProcesses()) continue;
            supervisor_.stop(jobs_.at(job->id), Outcome::TimedOut,
                             fmt::format("reservation {} ended while it ran", reservation.id));
        }
        spool_.remove(reservation);
        return true;
    };
    const bool anyEnded = std::erase_if(reservations_, expire) > 0;
    nextBoundary_ = Instant::max();
    for (const auto& [id, reservation] : reservations_)
        nextBoundary_ = std::min<Instant>(nextBoundary_, now < reservation.start ? reservation.start : reservation.end);
    return anyEnded;
}

// Only a full pass gives every waiting job its reason. Those are spaced by their cost, so that a deep queue makes no
// job dearer.
bool LocalBackend::startWhatFits(Instant now) {
    constexpr int kRestAfterFullPass = 50;
    const Moment began = system_.steadyNow();
    const bool isFull = began >= nextFullPass_;
    Placement placement(translator_.capacity(), jobsTakingRoom(), reservations_, now, settings_.health.memoryFloor,
                        settings_.local.gpus);
    bool changed = false;
    reasonsAreOld_ = false;
    for (auto& [id, job] : jobs_) {
        if (job.state != LocalState::queued || job.isStarting) continue;
        reasonsAreOld_ = !isFull && !placement.hasAFreeCpu();
        if (reasonsAreOld_) break;
        changed = place(job, placement) || changed;
    }
    if (isFull)
        nextFullPass_ = began + std::min<Milliseconds>(kRestAfterFullPass * (system_.steadyNow() - began), kIdleTick);
    return changed;
}

// True if anything about the job has changed.
bool LocalBackend::place(LocalJob& job, Placement& placement) {
    const Moment now = system_.steadyNow();
    const StartFaults::Fault* fault = faults_.inTheWayOf(job, now);
    const Decision decision =
        fault != nullptr ? Decision{.kind = Decision::Kind::Wait, .reason = fault->reason, .cause = Cause::SiteFault}
                         : placement.place(job);
    switch (decision.kind) {
    case Decision::Kind::Never: supervisor_.stop(job, Outcome::NotRun, decision.reason); return true;
    case Decision::Kind::TooLarge: defer(job, {Verdict::TryAgain, decision.reason, Scope::Job}); return true;
    case Decision::Kind::Start:
        job.isStarting = true;
        job.gpus = decision.gpus;
        active_.insert(job.id);
        faults_.noteAttempt(job, now);
        folders_.post(job.owner, "", [this, copy = job] { start(copy); });
        return false;
    case Decision::Kind::Wait: break;
    }
    job.cause = decision.cause;
    job.estimatedStart = decision.estimatedStart;
    return std::exchange(job.reason, decision.reason) != decision.reason;
}

void LocalBackend::start(const LocalJob& copy) {
    Result<std::optional<ProcessFamily>> started = startBehindGate(system_, settings_.jobsDir, copy);

    const Lock lock(mutex_);
    const auto found = jobs_.find(copy.id);
    if (found != jobs_.end()) found->second.isStarting = false;
    if (found == jobs_.end() || found->second.state != LocalState::queued) {  // it was cancelled or held meanwhile
        if (started.value) started.value->finish();
        return reconsider();
    }
    LocalJob& job = found->second;
    const Status result = asResult([&] {
        if (started.done()) supervisor_.start(job, std::move(*started.value));
        if (started.verdict == Verdict::Refused) supervisor_.stop(job, Outcome::NotRun, started.reason);
        return started.verdict == Verdict::TryAgain ? Status(started) : Status{};
    });
    if (result.done()) faults_.noteSuccess(job);
    if (!result.done()) defer(job, result);
    reconsider();
    if (listener_) listener_();
}

void LocalBackend::settle(const LocalJob& copy) {
    const Result<WrapperRecord> record = readRecord(system_, copy);

    const Lock lock(mutex_);
    settling_.erase(copy.id);
    const auto found = jobs_.find(copy.id);
    if (found == jobs_.end() || !found->second.isUnsettled) return;
    if (record.done()) supervisor_.settle(found->second, record.value);
    if (record.done()) faults_.forget(copy);
    if (!record.done()) defer(found->second, record);
    reconsider();
    if (listener_) listener_();
}

void LocalBackend::defer(LocalJob& job, const Status& failure) {
    const auto [fault, isNew] = faults_.noteFailure(job, failure, system_.steadyNow());
    const bool isForAll = failure.scope != Scope::Job;
    if (isNew)
        log::warning("{} cannot start yet: {}", isForAll ? "the local jobs of " + job.owner : "activity " + job.tag,
                     failure.reason);
    job.reason = failure.reason;
    job.cause = Cause::SiteFault;
    if (fault.backoff.lasted() < settings_.giveUpAfter) return;

    if (job.isUnsettled) return supervisor_.settle(job, std::nullopt);
    const std::string reason = givenUpFor(settings_.giveUpAfter, failure.reason);
    if (!isForAll) return supervisor_.stop(job, Outcome::NotRun, reason);
    for (auto& [id, each] : jobs_) {
        const bool isOld = system_.now() - each.submitted >= settings_.giveUpAfter;
        if (each.owner == job.owner && each.state == LocalState::queued && isOld)
            supervisor_.stop(each, Outcome::NotRun, reason);
    }
}

void LocalBackend::announceChangesTo(const std::function<void()>& listener) {
    const Lock lock(mutex_);
    listener_ = listener;
}

Result<std::string> LocalBackend::enqueue(const Launch& launch) {
    translator_.checkGpus(launch.request.resources);
    LocalJob job = newJob(launch, translator_.needOf(launch.request), system_.now());
    if (job.queue.empty()) job.queue = onlyOrDefaultQueue(settings_);
    if (!job.reservation.empty()) {
        const auto reservation = reservations_.find(job.reservation);
        if (reservation == reservations_.end()) refuse("Reservation", "{} does not exist", excerpt(job.reservation));
        checkFitsInside(reservation->second, launch.account, job.need);
    }
    job.id = spool_.newJobId();
    spool_.save(job);
    jobs_[job.id] = job;
    return std::to_string(job.id);
}

Result<std::string> LocalBackend::submit(const Submission& submission) {
    const Lock lock(mutex_);
    Result<std::string> result = asResult([&] {
        mutex_.assumeHeld();
        return enqueue(submission.launch);
    });
    reconsider();
    supervisor_.wake();
    return result;
}

Result<Backend::Jobs> LocalBackend::poll() {
    const Lock lock(mutex_);
    Jobs listed;
    for (const auto& [id, job] : jobs_) listed.push_back(describe(job, translator_.hostName()));
    return listed;
}

Result<Backend::Jobs> LocalBackend::lookUp(const std::string& /*account*/, const Strings& nativeIds) {
    const Lock lock(mutex_);
    Jobs listed;
    for (const std::string& id : nativeIds) {
        if (const auto job = jobs_.find(parseNumber(id).value_or(0)); job != jobs_.end())
            listed.push_back(describe(job->second, translator_.hostName()));
    }
    return listed;
}

void LocalBackend::forget(const std::vector<JobHandle>& jobs) {
    const Lock lock(mutex_);
    for (const JobHandle& handle : jobs) {
        const auto job = jobs_.find(parseNumber(handle.nativeId).value_or(0));
        if (job == jobs_.end() || job->second.state != LocalState::ended) continue;
        const Status removed = asResult([&] {
            spool_.remove(job->second);
            return Status{};
        });
        faults_.forget(job->second);
        if (removed.done()) jobs_.erase(job);
    }
}

Status LocalBackend::apply(JobAction action, const JobHandle& handle) {
    const auto found = jobs_.find(parseNumber(handle.nativeId).value_or(0));
    if (found == jobs_.end() || found->second.owner != handle.account)
        return {Verdict::Refused, "there is no such job"};
    LocalJob& job = found->second;
    if (action == JobAction::Cancel) {
        supervisor_.stop(job, Outcome::Cancelled, "");
        return {};
    }
    if (job.isRequeuing && !job.verdict && action == JobAction::Requeue) return {};
    if (job.verdict || job.isRequeuing || job.isUnsettled) return {Verdict::Refused, "the job is being stopped"};
    if (action == JobAction::Requeue && job.hasProcesses()) {
        supervisor_.requeue(job);
        return {};
    }
    const Move& move = *std::ranges::find(kMoves, action, &Move::action);
    if (job.state != move.from && job.state != move.to) return {Verdict::Refused, "the job is " + nameOf(job.state)};
    supervisor_.move(job, move.to);
    return {};
}

std::vector<Status> LocalBackend::control(JobAction action, const std::vector<JobHandle>& jobs) {
    const Lock lock(mutex_);
    std::vector<Status> results;
    results.reserve(jobs.size());
    for (const JobHandle& job : jobs)
        results.push_back(asResult([&] {
            mutex_.assumeHeld();
            return apply(action, job);
        }));
    reconsider();
    return results;
}

void LocalBackend::measureSpace() {
    const Result<DiskSpace> space =
        asResult([&]() -> Result<DiskSpace> { return system_.asObserver().spaceIn(settings_.jobsDir); });
    const Lock lock(mutex_);
    space_ = space.done() ? std::optional(space.value) : std::nullopt;
    isMeasuringSpace_ = false;
    spaceMeasured_.notify_all();
}

Result<std::vector<HostInfo>> LocalBackend::hosts() {
    constexpr Milliseconds kPatienceForSpace(500);
    Lock lock(mutex_);
    if (!std::exchange(isMeasuringSpace_, true)) {
        folders_.post("", "", [this] { measureSpace(); });
        spaceMeasured_.wait_for(lock, kPatienceForSpace, [&]() REQUIRES(mutex_) { return !isMeasuringSpace_; });
    }
    return asResult([&]() -> Result<std::vector<HostInfo>> {
        mutex_.assumeHeld();
        const Room used = roomTakenBy(jobsTakingRoom());
        HostInfo host = gauge_.read(system_.steadyNow());
        if (space_) std::tie(host.freeFilesystem, host.totalFilesystem) = std::pair(space_->free, space_->total);
        host.state = HostState::up;
        host.cpuCount = translator_.capacity().cpus;
        host.usedCpuCount = used.cpus;
        host.totalMemory = translator_.capacity().memory;
        host.freeMemory = std::min(host.freeMemory, host.totalMemory);
        host.reservedMemory = used.memory;
        host.gpus = GpuPool(settings_.local.gpus, jobsTakingRoom()).use();
        host.queues = queueLabels(settings_);
        return std::vector{host};
    });
}

Result<std::vector<QueueInfo>> LocalBackend::queues() {
    const std::string usual = onlyOrDefaultQueue(settings_);
    std::vector<QueueInfo> listed;
    for (const std::string& name : queueLabels(settings_)) {
        QueueInfo& queue = listed.emplace_back();
        queue.queueName = name;
        queue.queueEnabled = true;
        queue.maxJobs = translator_.capacity().cpus;
        queue.isDefault = name == usual;
    }
    return listed;
}

// An order with the tag of a reservation that exists replaces it.
ReservationInfo LocalBackend::book(const ReservationOrder& order) {
    const ReservationRequest& request = order.request;
    const LocalReservation reservation{.id = "r-" + order.tag.substr(0, 10),
                                       .tag = order.tag,
                                       .owner = order.account.name,
                                       .start = order.window.start,
                                       .end = order.window.end,
                                       .room = translator_.needOf(order),
                                       .users = {request.users.begin(), request.users.end()},
                                       .groups = {request.groups.begin(), request.groups.end()}};
    LocalReservations others = reservations_;
    others.erase(reservation.id);
    std::vector<const LocalJob*> outside = jobsTakingRoom();
    std::erase_if(outside, [&](const LocalJob* job) { return job->reservation == reservation.id; });
    const Instant now = system_.now();
    const Room machine = translator_.capacity();
    checkUnbooked(reservation.room, Placement(machine, outside, others, now).unbooked(order.window), machine,
                  order.window);

    spool_.save(reservation);
    reservations_[reservation.id] = reservation;
    nextBoundary_ = std::min<Instant>(nextBoundary_, reservation.start);
    reasonsAreOld_ = true;
    supervisor_.wake();
    return describe(reservation, translator_.hostName(), toTime(now)).info;
}

Result<ReservationInfo> LocalBackend::reserve(const ReservationOrder& order) {
    const Lock lock(mutex_);
    return asResult([&]() -> Result<ReservationInfo> {
        mutex_.assumeHeld();
        return book(order);
    });
}

Status LocalBackend::alter(const Alteration& alteration) {
    const Lock lock(mutex_);
    const std::string& id = alteration.present.reservationName;
    if (!reservations_.contains(id)) return {Verdict::Refused, "there is no such reservation"};
    int64_t inUse = 0;
    for (const LocalJob* job : jobsTakingRoom()) inUse += job->reservation == id ? job->need.cpus : 0;
    if (alteration.resizes && inUse > alteration.order.slots)
        return {Verdict::Refused, fmt::format("its running jobs have {}", counted(inUse, "slot"))};
    return asResult([&] {
        mutex_.assumeHeld();
        book(alteration.order);
        reconsider();
        return Status{};
    });
}

Status LocalBackend::unreserve(const std::string& nativeId) {
    const Lock lock(mutex_);
    const auto found = reservations_.find(nativeId);
    if (found == reservations_.end()) return {Verdict::Refused, "there is no such reservation"};
    return asResult([&] {
        mutex_.assumeHeld();
        spool_.remove(found->second);
        reservations_.erase(found);
        reconsider();
        return Status{};
    });
}

Result<Backend::Reservations> LocalBackend::reservations() {
    const Lock lock(mutex_);
    Reservations listed;
    for (const auto& [id, reservation] : reservations_) {
        listed.push_back(describe(reservation, translator_.hostName(), toTime(system_.now())));
    }
    return listed;
}

}  // namespace gridgate::local
