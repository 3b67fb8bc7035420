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

std::optional<std::pair<Outcome, std::string>> limitPassed(const LocalJob& job, Moment now) {
    if (job.wallTime && now >= job.steadyStart + *job.wallTime) {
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

void Supervisor::signal(const LocalJob& job, int number) {
    if (const auto family = families_.find(job.id); family != families_.end()) family->second.signal(number);
}

void Supervisor::recover(LocalJob& job) {
    if (!job.hasProcesses()) return;
    const auto steady = [&](Instant stored) { return system_.steadyNow() + (stored - system_.now()); };
    job.steadyStart = std::min(steady(job.started.value()), system_.steadyNow());
    if (job.killAt) job.steadyKillAt = std::min(steady(*job.killAt), system_.steadyNow() + killGrace_);

    std::optional<ProcessFamily> family = ProcessFamily::adopt(system_.as(job.owner), job.leader);
    if (!family) {
        job.isUnsettled = !holdIfRequeuing(job);
        return ProcessFamily::killOrphans(system_.as(job.owner), job.leader, fmt::format("{}={}", kIdVariable, job.id));
    }
    // The service may have gone between storing a change and sending its signal.
    follow(job, std::move(*family));
    signal(job, job.state == LocalState::suspended ? SIGSTOP : SIGCONT);
}

// There is no wait status for a job that an earlier run of the service started, so the wrapper's record decides.
void Supervisor::settle(LocalJob& job, const std::optional<WrapperRecord>& record) {
    const bool rebooted = !job.leader.isFromThisBoot();
    const bool cutShort = record && (!record->end || (rebooted && !record->end->signalReceived.empty()));
    const bool neverBegan = record && record->hasScript && !record->claimant && !record->claimedByService;
    commit(job, [&](LocalJob& next) {
        next.isUnsettled = false;
        if (!next.verdict) next.reason.clear();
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

void Supervisor::start(LocalJob& job, ProcessFamily family) {
    try {
        commit(job, [&](LocalJob& next) {
            next.state = LocalState::running;
            next.started = system_.now();
            next.steadyStart = system_.steadyNow();
            next.leader = family.identity();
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
    const bool running = job.hasProcesses() && !job.isUnsettled;
    commit(job, [&](LocalJob& next) {
        next.verdict = verdict;
        next.reason = reason;
        next.state = running ? LocalState::running : LocalState::ended;
        next.isUnsettled = false;
        if (running) next.killAt = system_.now() + killGrace_;
        next.steadyKillAt = system_.steadyNow() + killGrace_;
    });
    if (running) terminate(job);
}

void Supervisor::terminate(const LocalJob& job) {
    signal(job, SIGTERM);
    signal(job, SIGCONT);
}

void Supervisor::requeue(LocalJob& job) {
    commit(job, [&](LocalJob& next) {
        next.isRequeuing = true;
        next.state = LocalState::running;
        next.killAt = system_.now() + killGrace_;
        next.steadyKillAt = system_.steadyNow() + killGrace_;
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
    if (job.hasProcesses()) signal(job, state == LocalState::suspended ? SIGSTOP : SIGCONT);
}

void Supervisor::measure(LocalJob& job, Moment now) {
    if (now - job.steadyStart < kMeasuringInterval) return;
    if (now - measuredAt_ >= kMeasuringInterval) {
        usage_ = ProcessFamily::measureAll();
        measuredAt_ = now;
    }
    if (const auto found = usage_.find(job.leader.pid); found != usage_.end()) job.usage = found->second;
}

bool Supervisor::check(LocalJob& job) {
    if (job.isUnsettled) return false;
    const Moment now = system_.steadyNow();
    const auto family = families_.find(job.id);
    if (family != families_.end() && family->second.ending().becomesReadable(Milliseconds(0))) {
        job.waitStatus = family->second.finish();
        families_.erase(family);
    }
    if (!families_.contains(job.id)) {
        const auto end = [&](LocalJob& next) {
            next.state = LocalState::ended;
            next.ended = system_.now();
        };
        if (holdIfRequeuing(job)) return true;
        job.isUnsettled = !job.waitStatus && !job.verdict;
        if (!job.isUnsettled) commit(job, end);
        return true;
    }
    if (job.killAt && now >= job.steadyKillAt) family->second.signal(SIGKILL);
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
