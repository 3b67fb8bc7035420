#include "backends/local/supervisor.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <csignal>

#include "model/error.h"

namespace gridgate::local {
namespace {

constexpr Milliseconds kMeasuringInterval(500);

void watch(const Descriptor& events, const Descriptor& source) {
    epoll_event wanted{.events = EPOLLIN | EPOLLET, .data = {}};
    if (::epoll_ctl(events.get(), EPOLL_CTL_ADD, source.get(), &wanted) != 0) failWithErrno("watch", "local jobs");
}

std::optional<std::pair<Outcome, std::string>> limitPassed(const LocalJob& job, Instant now) {
    if (job.wallTime && now >= *job.started + *job.wallTime) {
        return {{Outcome::TimedOut, "it reached its wall time limit of " + readable(*job.wallTime)}};
    }
    if (job.usage && job.cpuTimeLimit && job.usage->cpuTime > *job.cpuTimeLimit) {
        return {{Outcome::TimedOut, "it reached its CPU time limit of " + readable(*job.cpuTimeLimit)}};
    }
    if (job.usage && job.memoryLimit && job.usage->memory > *job.memoryLimit) {
        return {{Outcome::OutOfMemory, fmt::format("it used {} of memory; its MemoryLimit is {}",
                                                   readable(job.usage->memory), readable(*job.memoryLimit))}};
    }
    return std::nullopt;
}

}  // namespace

Supervisor::Supervisor(System& system, Spool& spool, Milliseconds killGrace)
    : system_(system),
      spool_(spool),
      killGrace_(killGrace),
      events_(::epoll_create1(EPOLL_CLOEXEC)),
      alarm_(::eventfd(0, EFD_CLOEXEC)) {
    watch(events_, alarm_);
}

void Supervisor::commit(LocalJob& job, const std::function<void(LocalJob&)>& change) {
    LocalJob changed = job;
    change(changed);
    spool_.save(changed);
    job = std::move(changed);
}

void Supervisor::follow(const LocalJob& job, ProcessFamily family) {
    watch(events_, families_.insert_or_assign(job.id, std::move(family)).first->second.ending());
}

void Supervisor::recover(LocalJob& job) {
    if (!job.hasProcesses()) return;
    std::optional<ProcessFamily> family = ProcessFamily::adopt(system_.as(job.owner), job.leader);
    if (!family) {
        ProcessFamily::killOrphans(system_.as(job.owner), job.leader, fmt::format("{}={}", kIdVariable, job.id));
        if (!holdIfRequeuing(job)) settleUnwatched(job, false);
        return;
    }
    // The service may have gone between storing a change and sending its signal.
    follow(job, std::move(*family));
    families_.at(job.id).signal(job.state == LocalState::suspended ? SIGSTOP : SIGCONT);
}

// There is no wait status for a job that an earlier run of the service started, or that another account's process
// did, so the wrapper's record decides. One that was seen to end is not started again, or it could be for ever.
void Supervisor::settleUnwatched(LocalJob& job, bool seenToEnd) {
    WrapperRecord record;
    try {
        record = JobFolder(system_.as(job.owner), {job.folder}).read();
    } catch (const Error&) {  // the core goes on trying to read it, and the job's slots need not wait for that
        return commit(job, [](LocalJob& next) { next.state = LocalState::ended; });
    }
    const bool rebooted = !job.leader.isFromThisBoot();
    const bool cutShort = !record.end || (rebooted && !record.end->signalReceived.empty());
    const bool neverBegan = !record.claimant && !record.claimedByService && !seenToEnd;
    commit(job, [&](LocalJob& next) {
        if (!next.verdict && (neverBegan || (cutShort && rebooted && next.rerunnable))) {
            next.state = LocalState::queued;
            next.started.reset();
            return;
        }
        next.state = LocalState::ended;
        if (next.verdict || !cutShort) return;
        next.verdict = rebooted ? Outcome::NodeFailed : Outcome::Lost;
        next.reason = rebooted ? "the machine restarted while it ran" : "its processes were killed and left no record";
    });
}

void Supervisor::start(LocalJob& job) {
    const JobPaths paths{job.folder};
    if (!isAmong(paths.script().filename(), system_.as(job.owner).list(paths.control())))
        fail(ErrorKind::NotFound, "its folder {} has gone", job.folder);
    const Environment environment = {{kIdVariable, std::to_string(job.id)},
                                     {"GRIDGATE_CPUS", std::to_string(job.need.cpus)}};
    ProcessFamily family = ProcessFamily::start(system_.as(job.owner), paths.script(), environment, paths.log());
    try {
        commit(job, [&](LocalJob& next) {
            next.state = LocalState::running;
            next.started = system_.now();
            next.leader = family.identity();
            next.startedHere = true;
            next.reason.clear();
        });
    } catch (const Error&) {
        family.finish();
        throw;
    }
    family.proceed();
    follow(job, std::move(family));
}

void Supervisor::stop(LocalJob& job, Outcome verdict, const std::string& reason) {
    if (job.verdict || job.state == LocalState::ended) return;
    const bool running = job.hasProcesses();
    commit(job, [&](LocalJob& next) {
        next.verdict = verdict;
        next.reason = reason;
        next.state = running ? LocalState::running : LocalState::ended;
        if (running) next.killAt = system_.now() + killGrace_;
    });
    if (running) terminate(job);
}

void Supervisor::terminate(const LocalJob& job) {
    families_.at(job.id).signal(SIGTERM);
    families_.at(job.id).signal(SIGCONT);
}

void Supervisor::requeue(LocalJob& job) {
    commit(job, [&](LocalJob& next) {
        next.isRequeuing = true;
        next.state = LocalState::running;
        next.killAt = system_.now() + killGrace_;
    });
    terminate(job);
}

bool Supervisor::holdIfRequeuing(LocalJob& job) {
    if (!job.isRequeuing || job.verdict) return false;
    commit(job, [](LocalJob& next) {
        next.state = LocalState::held;
        next.isRequeuing = false;
        next.started = next.killAt = std::nullopt;
        next.waitStatus.reset();
        next.usage.reset();
    });
    return true;
}

void Supervisor::move(LocalJob& job, LocalState state) {
    commit(job, [&](LocalJob& next) {
        next.state = state;
        next.reason.clear();
    });
    if (job.hasProcesses()) families_.at(job.id).signal(state == LocalState::suspended ? SIGSTOP : SIGCONT);
}

void Supervisor::measure(LocalJob& job, Instant now) {
    if (now - *job.started < kMeasuringInterval) return;
    if (std::chrono::abs(now - measuredAt_) >= kMeasuringInterval) {
        usage_ = ProcessFamily::measureAll();
        measuredAt_ = now;
    }
    if (const auto found = usage_.find(job.leader.pid); found != usage_.end()) job.usage = found->second;
}

bool Supervisor::check(LocalJob& job) {
    const Instant now = system_.now();
    const auto family = families_.find(job.id);
    if (family != families_.end() && family->second.ending().becomesReadable(Milliseconds(0))) {
        job.waitStatus = family->second.finish();
        families_.erase(family);
    }
    if (!families_.contains(job.id)) {
        const auto end = [&](LocalJob& next) {
            next.state = LocalState::ended;
            next.ended = now;
        };
        if (!holdIfRequeuing(job)) job.waitStatus ? commit(job, end) : settleUnwatched(job, job.startedHere);
        return true;
    }
    if (job.killAt && now >= *job.killAt) family->second.signal(SIGKILL);
    measure(job, now);
    const auto limit = job.killAt ? std::nullopt : limitPassed(job, now);
    if (limit) stop(job, limit->first, limit->second);
    return limit.has_value();
}

void Supervisor::await(Milliseconds longest) const {
    epoll_event happened[16];
    ::epoll_wait(events_.get(), happened, std::size(happened), static_cast<int>(longest.count()));
}

void Supervisor::wake() const {
    ::eventfd_write(alarm_.get(), 1);
}

}  // namespace gridgate::local
