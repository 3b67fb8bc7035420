#include "backends/local/local_backend.h"

#include "backends/local/booking_rules.h"
#include "backends/local/placement.h"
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
      gauge_(settings.jobsDir),
      spool_(system.asService(), settings.stateDir / "local"),
      supervisor_(system, spool_, settings.local.killGrace),
      jobs_(spool_.loadJobs()),
      reservations_(spool_.loadReservations()) {
    for (auto& [id, job] : jobs_) {
        try {
            supervisor_.recover(job);
        } catch (const Error& error) {  // one user's folder must not keep the service from starting
            log::error("local job {}: {}", id, error.what());
        }
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void LocalBackend::run(const std::stop_token& stop) {
    const std::stop_callback wakeToStop(stop, [this] { supervisor_.wake(); });
    while (!stop.stop_requested()) {
        std::unique_lock lock(mutex_);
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
        const bool reservationsEnded = expireReservations(now);
        // Only reservations make the passing of time matter to waiting jobs.
        const bool due =
            std::exchange(placementIsDue_, false) || jobsEnded || reservationsEnded || !reservations_.empty();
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
    for (auto& [id, job] : jobs_) {
        try {
            changed = (job.hasProcesses() && supervisor_.check(job)) || changed;
        } catch (const Error& error) {
            if (std::exchange(job.reason, error.what()) != error.what())
                log::error("local job {}: {}", id, error.what());
        }
    }
    return changed;
}

bool LocalBackend::expireReservations(Instant now) {
    const auto expire = [&](const auto& entry) {
        const LocalReservation& reservation = entry.second;
        if (now < reservation.end) return false;
        for (auto& [id, job] : jobs_) {
            if (job.reservation != reservation.id || !job.hasProcesses()) continue;
            supervisor_.stop(job, Outcome::TimedOut, fmt::format("reservation {} ended while it ran", reservation.id));
        }
        spool_.remove(reservation);
        return true;
    };
    return std::erase_if(reservations_, expire) > 0;
}

bool LocalBackend::startWhatFits(Instant now) {
    Placement placement(translator_.capacity(), jobs_, reservations_, now, settings_.health.memoryFloor);
    bool changed = false;
    for (auto& entry : jobs_) {
        LocalJob& job = entry.second;
        if (job.state != LocalState::queued) continue;
        const Decision decision = placement.place(job);
        changed = changed || decision.kind != Decision::Kind::Wait || decision.reason != job.reason;
        job.reason = decision.reason;
        job.cause = decision.cause;
        job.estimatedStart = decision.estimatedStart;
        if (decision.kind == Decision::Kind::Never) supervisor_.stop(job, Outcome::NotRun, decision.reason);
        if (decision.kind != Decision::Kind::Start) continue;
        const Status started = asResult([&] {
            supervisor_.start(job);
            return Status{};
        });
        if (started.done()) continue;
        // If the spool is what failed, this throws too, and the job goes on waiting.
        supervisor_.stop(job, Outcome::NotRun, started.reason);
        placementIsDue_ = true;  // its room has been counted as taken
    }
    return changed;
}

void LocalBackend::announceChangesTo(const std::function<void()>& listener) {
    const std::lock_guard lock(mutex_);
    listener_ = listener;
}

Result<std::string> LocalBackend::enqueue(const Launch& launch) {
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

std::vector<Result<std::string>> LocalBackend::submit(const std::vector<Submission>& batch) {
    const std::lock_guard lock(mutex_);
    std::vector<Result<std::string>> results;
    results.reserve(batch.size());
    for (const Submission& submission : batch) results.push_back(asResult([&] { return enqueue(submission.launch); }));
    reconsider();
    supervisor_.wake();
    return results;
}

Result<Backend::Jobs> LocalBackend::poll() {
    const std::lock_guard lock(mutex_);
    Jobs listed;
    for (const auto& [id, job] : jobs_) listed.push_back(describe(job, translator_.hostName()));
    return listed;
}

void LocalBackend::forget(const std::vector<JobHandle>& jobs) {
    const std::lock_guard lock(mutex_);
    for (const JobHandle& handle : jobs) {
        const auto job = jobs_.find(parseNumber(handle.nativeId).value_or(0));
        if (job == jobs_.end() || job->second.state != LocalState::ended) continue;
        const Status removed = asResult([&] {
            spool_.remove(job->second);
            return Status{};
        });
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
    if (job.verdict || job.isRequeuing) return {Verdict::Refused, "the job is being stopped"};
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
    const std::lock_guard lock(mutex_);
    std::vector<Status> results;
    results.reserve(jobs.size());
    for (const JobHandle& job : jobs) results.push_back(asResult([&] { return apply(action, job); }));
    reconsider();
    return results;
}

Result<std::vector<HostInfo>> LocalBackend::hosts() {
    const std::lock_guard lock(mutex_);
    return asResult([&]() -> Result<std::vector<HostInfo>> {
        const Room used = roomTakenBy(jobs_);
        HostInfo host = gauge_.read(system_.now());
        host.state = HostState::up;
        host.cpuCount = translator_.capacity().cpus;
        host.usedCpuCount = used.cpus;
        host.totalMemory = translator_.capacity().memory;
        host.freeMemory = std::min(host.freeMemory, host.totalMemory);
        host.reservedMemory = used.memory;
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

Result<ReservationInfo> LocalBackend::reserve(const ReservationOrder& order) {
    const std::lock_guard lock(mutex_);
    return asResult([&]() -> Result<ReservationInfo> {
        const Instant now = system_.now();
        const Room machine = translator_.capacity();
        const Room need = translator_.needOf(order);
        checkUnbooked(need, Placement(machine, jobs_, reservations_, now).unbooked(order.window), machine,
                      order.window);
        const ReservationRequest& request = order.request;
        const LocalReservation reservation{.id = "r-" + order.tag.substr(0, 10),
                                           .tag = order.tag,
                                           .owner = order.account.name,
                                           .start = order.window.start,
                                           .end = order.window.end,
                                           .room = need,
                                           .users = {request.users.begin(), request.users.end()},
                                           .groups = {request.groups.begin(), request.groups.end()}};
        spool_.save(reservation);
        reservations_[reservation.id] = reservation;
        supervisor_.wake();
        return describe(reservation, translator_.hostName(), toTime(now)).info;
    });
}

Status LocalBackend::unreserve(const std::string& nativeId) {
    const std::lock_guard lock(mutex_);
    const auto found = reservations_.find(nativeId);
    if (found == reservations_.end()) return {Verdict::Refused, "there is no such reservation"};
    return asResult([&] {
        spool_.remove(found->second);
        reservations_.erase(found);
        reconsider();
        return Status{};
    });
}

Result<Backend::Reservations> LocalBackend::reservations() {
    const std::lock_guard lock(mutex_);
    Reservations listed;
    for (const auto& [id, reservation] : reservations_) {
        listed.push_back(describe(reservation, translator_.hostName(), toTime(system_.now())));
    }
    return listed;
}

}  // namespace gridgate::local
