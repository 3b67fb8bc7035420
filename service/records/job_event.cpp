#include "service/records/job_event.h"

#include <fmt/core.h>

#include <cassert>

#include "service/records/life_cycle.h"

namespace gridgate {
namespace {

std::optional<SubState> subStateFor(Phase phase) {
    switch (phase) {
    case Phase::Queued: return SubState::Queued;
    case Phase::Held: return SubState::Held;
    case Phase::Running: return SubState::Running;
    case Phase::Suspended: return SubState::Suspended;
    default: return std::nullopt;
    }
}

// When its run ended, if the scheduler has requeued it. A rerun may begin between two polls, and then only its start
// time tells.
std::optional<Time> endOfRun(const Job& job, const SchedulerJob& seen, Time now) {
    constexpr Seconds kClockSlack(5);
    if (!job.isOnHosts() || !job.started) return std::nullopt;
    if (seen.phase == Phase::Queued || seen.phase == Phase::Held) return now;
    return seen.info.startTime > *job.started + kClockSlack ? seen.info.startTime : std::nullopt;
}

// Updates the members that follow from the others, whatever the event was.
void updateDerivedMembers(const Job& before, Job& job, Time now) {
    const auto filesMoved = [](const Job& each) {
        return each.staging ? each.staging->fetched + each.staging->sent : 0;
    };
    const bool changesState = before.subState != job.subState && !(before.awaitsSubmission() && job.awaitsSubmission());
    if (changesState || before.nativeState != job.nativeState || before.restarts != job.restarts ||
        filesMoved(before) != filesMoved(job)) {
        job.since = now;
    }
    if (before.staging && !before.staging->note.empty() && job.staging->note.empty()) job.awaitsSite = false;
    if (!changesState) return;
    if (job.subState != SubState::Held) job.isHeldOnRequest = false;
    if (!job.isYielding() || job.subState == SubState::Cancelling || job.isPastScheduler()) job.yield.reset();
}

// What each event does to a job that it fits. There is no fallback, so a new event does not compile without its case.
struct EventApplier {
    Job& job;
    Time now;

    void operator()(const event::SubmitBegun& begun) const {
        job.isMerged = begun.isMerged;
        job.subState = SubState::Submitting;
        job.attempted = true;
        ++job.copies;
    }

    void operator()(const event::SubmitFailed& failed) const {
        if (failed.inDoubt || job.copies == 0) return;
        --job.copies;
        if (job.subState == SubState::Submitting) job.subState = SubState::Accepted;
        if (job.subState == SubState::Cancelling && job.copies == 0)
            (*this)(event::Ended{Outcome::Cancelled, job.reason});
    }

    void operator()(const event::Deferred& deferred) const {
        job.reason = deferred.reason;
        job.awaitsSite = deferred.isFault;
    }

    // The copy that failed stays in `copies`: it may have taken a claim that is only slow to show on the share.
    void operator()(const event::LaunchFailed& failed) const {
        job.subState = SubState::Accepted;
        job.status = JobStatus::Pending;
        job.reason = failed.reason;
        job.awaitsSite = true;
        job.hasRun = false;
        ++job.failedLaunches;
        job.nativeId.clear();
        job.nativeState.clear();
        job.hosts.clear();
        job.started.reset();
        job.lastWord.reset();
    }

    void operator()(const event::Stalled& stalled) const {
        if (stalled.lastWord) job.lastWord = *stalled.lastWord;
        job.awaitsSite = true;
        if (job.subState != SubState::Cancelling) job.reason = stalled.reason;
    }

    void operator()(const event::Submitted& submitted) const {
        job.nativeId = submitted.nativeId;
        job.isBlocked = false;
        job.awaitsSite = false;
        job.lastWord.reset();
        if (job.subState == SubState::Cancelling) return;
        job.subState = SubState::Queued;
        job.reason.clear();
    }

    void operator()(const event::Observed& observed) const {
        const JobInfo& info = observed.seen.info;
        const Phase phase = observed.seen.phase;
        if (const std::optional<Time> end = endOfRun(job, observed.seen, now)) {
            if (!job.isYielding()) ++job.restarts;
            job.earlierRuns = job.earlierRuns.value_or(Seconds(0)) + std::max(*end - *job.started, Seconds(0));
            job.leftHosts = end;
        }
        if (observed.seen.wallTime) job.wallTime = observed.seen.wallTime;
        job.awaitsSite = info.cause == Cause::SiteFault;
        job.lastWord.reset();
        job.nativeId = info.jobId;
        job.nativeState = info.nativeState;
        job.status = info.jobStatus;
        job.hosts = info.executionHosts;
        if (!info.queueName.empty()) job.queue = info.queueName;
        if (phase == Phase::Running || phase == Phase::Suspended) {
            job.hasRun = true;
            job.started = std::max(job.accepted, info.startTime.value_or(job.started.value_or(now)));
        }
        if (job.subState == SubState::Cancelling) return;
        job.subState = subStateFor(phase).value_or(job.subState);
        job.reason = info.reason;
    }

    void operator()(const event::HeldBack&) const {
        if (job.awaitsInputs()) {
            job.staging->isHeld = true;
        } else {
            holdOnRequest();
        }
    }

    void operator()(const event::LetGo&) const {
        if (job.awaitsInputs()) {
            job.staging->isHeld = false;
        } else {
            moveTo(SubState::Accepted);
        }
    }

    void operator()(const event::Withdrawn&) const {
        job.nativeId.clear();
        job.nativeState.clear();
        holdOnRequest();
    }

    void operator()(const event::HoldDone&) const { holdOnRequest(); }
    void operator()(const event::HoldTakenOver&) const { holdOnRequest(); }
    void operator()(const event::ReleaseDone&) const { moveTo(SubState::Queued); }
    void operator()(const event::SuspendDone&) const { moveTo(SubState::Suspended); }
    void operator()(const event::ResumeDone&) const { moveTo(SubState::Running); }

    void operator()(const event::CancelRequested& cancel) const {
        if (job.subState == SubState::StagingOut) return stopSending(cancel.reason);
        if (job.copies == 0 && job.nativeId.empty()) return (*this)(event::Ended{Outcome::Cancelled, cancel.reason});
        job.subState = SubState::Cancelling;
        job.reason = cancel.reason;
    }

    void operator()(const event::Ended& end) const {
        const bool wasFetching = job.subState == SubState::StagingIn;
        job.subState = SubState::Ended;
        job.status = JobStatus::Done;
        job.isBlocked = false;
        job.outcome = end.outcome;
        job.reason = end.reason;
        job.exitCode = end.exitCode;
        job.signal = end.signal;
        job.cpuTime = end.cpuTime;
        job.nativeState = end.nativeState;
        job.diagnosis = end.diagnosis;
        job.awaitsSite = false;
        job.lastWord.reset();
        // The job can write these times itself, and its host's clock may be wrong.
        const Time earliest = std::min(job.accepted, now);
        if (end.started) job.started = std::clamp(*end.started, earliest, now);
        job.ended = std::clamp(end.ended.value_or(now), std::min(job.started.value_or(earliest), now), now);
        if (!end.hosts.empty()) job.hosts = end.hosts;
        if (!end.queue.empty()) job.queue = end.queue;
        job.hasRun = job.started.has_value();
        if (!job.staging) return;
        Staging& staging = *job.staging;
        staging.note.clear();
        staging.sends = staging.sends && end.outcome != Outcome::Cancelled && (job.hasRun || end.exitCode);
        if (staging.sends || staging.tidies || wasFetching) job.subState = SubState::StagingOut;
    }

    void operator()(const event::FilesArrived&) const {
        job.subState = SubState::StagingIn;
        job.staging->note.clear();
        if (!job.staging->fetches || job.isBlocked) (*this)(event::StagedIn{});
    }

    // Inputs are fetched only now, since the earlier jobs may have made them.
    void operator()(const event::Unblocked&) const {
        if (!std::exchange(job.isBlocked, false)) return;
        job.since = now;
        if (!job.staging || !job.staging->fetches) return;
        job.staging->isHeld = job.subState == SubState::Held;
        job.subState = SubState::StagingIn;
    }

    void operator()(const event::StagingNoted& noted) const {
        if (job.subState != noted.during) return;
        job.staging->note = noted.note;
        job.awaitsSite = noted.isSiteFault;
    }

    void operator()(const event::InputFetched& input) const {
        job.staging->fetched = input.index + 1;
        job.staging->note.clear();
    }

    void operator()(const event::StagedIn&) const {
        job.subState = job.staging->isHeld ? SubState::Held : SubState::Accepted;
    }

    void operator()(const event::OutputTried& output) const {
        Staging& staging = *job.staging;
        staging.sent = output.index + 1;
        staging.note.clear();
        if (!output.failure) return;
        if (staging.unsent.empty()) addReason(*output.failure);
        staging.unsent.push_back(output.index);
        if (job.outcome == Outcome::Succeeded) job.outcome = Outcome::StagingFailed;
    }

    void operator()(const event::StagedOut& staged) const {
        Staging& staging = *job.staging;
        if (staging.unsent.size() > 1) addReason(fmt::format("{} outputs were not sent in all", staging.unsent.size()));
        if (staged.failure) addReason(*staged.failure);
        staging.note.clear();
        staging.finished = now;
        (*this)(event::Diagnosed{});
        job.subState = SubState::Ended;
    }

    // Keep the diagnosis of how the job ended: a later one about staging its outputs does not replace it.
    void operator()(const event::Diagnosed& diagnosed) const {
        const bool saysHowItEnded = job.isPastScheduler() && job.diagnosis && !isTrouble(*job.diagnosis);
        if (!saysHowItEnded) job.diagnosis = diagnosed.diagnosis;
    }

    void operator()(const event::YieldAsked& asked) const {
        if (job.yield && job.yield->stage != YieldStage::Failed) {
            job.yield->forJob = asked.terms.forJob;
            job.yield->returnsAtOnce = asked.terms.returnsAtOnce;
            job.yield->grace = std::min(job.yield->grace, asked.terms.grace);
        } else if (job.isOnHosts() || job.subState == SubState::Queued) {
            job.yield = asked.terms;
            job.yield->changed = now;
        }
    }

    void operator()(const event::YieldAdvanced& advanced) const {
        if (!job.isYielding()) return;
        job.yield->stage = advanced.stage;
        job.yield->changed = now;
        job.yield->failure = advanced.failure;
        if (advanced.staysHeld) job.yield->forgetReturn();
    }

    void operator()(const event::DeleteRequested&) const { job.isDeleting = true; }
    void operator()(const event::Noted&) const {}
    void operator()(const event::Recounted& recounted) const { recounted.members->describe(job); }

    void moveTo(SubState state) const {
        if (std::exchange(job.subState, state) != state) job.reason.clear();
        job.awaitsSite = false;
    }

    void holdOnRequest() const {
        moveTo(SubState::Held);
        job.isHeldOnRequest = true;
        if (job.yield) job.yield->forgetReturn();
    }

    void stopSending(const std::string& reason) const {
        if (!std::exchange(job.staging->sends, false)) return;
        job.staging->note.clear();
        job.outcome = Outcome::Cancelled;
        job.reason = reason + ", while its outputs were being sent";
    }

    void addReason(const std::string& text) const { job.reason += (job.reason.empty() ? "" : "; ") + text; }
};

template <class... Events>
void dispatch(const EventApplier& applier, const JobEvent& event, EventList<Events...> /*all*/) {
    ((event.is<Events>() ? applier(*event.as<Events>()) : void()), ...);
}

}  // namespace

std::optional<Job> applied(const Job& before, const JobEvent& event, Time now) {
    const Transition* transition = transitionFor(event.name(), stateOf(before));
    const bool fitsSweep = event.is<event::DeleteRequested>() || (event.is<event::Recounted>() && !before.isEnded());
    if (before.isSweep() ? !fitsSweep : transition == nullptr) return std::nullopt;

    Job job = before;
    dispatch({job, now}, event, AllEvents{});
    if (job.isSweep()) return job;
    updateDerivedMembers(before, job, now);

    assert(stateOf(job) == stateOf(before) || transition->to.contains(stateOf(job)));
    assert(job.outcome.has_value() == job.isPastScheduler());
    assert(job.copies >= 0);
    return job;
}

}  // namespace gridgate
