#include "service/core/job_event.h"

#include <fmt/core.h>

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

struct EventApplier {
    Job& job;
    Time now;

    void operator()(const event::SubmitBegun&) const {
        if (!job.awaitsSubmission()) return;
        job.subState = SubState::Submitting;
        job.attempted = true;
    }

    void operator()(const event::SubmitDeferred& deferred) const {
        if (!job.awaitsSubmission()) return;
        job.subState = deferred.inDoubt ? SubState::Submitting : SubState::Accepted;
        job.reason = deferred.reason;
    }

    void operator()(const event::Submitted& submitted) const {
        job.nativeId = submitted.nativeId;
        if (job.subState == SubState::Cancelling) return;
        job.subState = SubState::Queued;
        job.reason.clear();
    }

    void operator()(const event::Observed& observed) const {
        const JobInfo& info = observed.seen.info;
        const Phase phase = observed.seen.phase;
        if (observed.seen.wallTime) job.wallTime = observed.seen.wallTime;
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

    void operator()(const event::Moved& moved) const {
        if (job.subState != moved.from) return;
        job.subState = moved.to;
        job.reason.clear();
    }

    void operator()(const event::CancelRequested& cancel) const {
        if (job.subState == SubState::Cancelling) return;
        if (!job.attempted) return (*this)(event::Ended{Outcome::Cancelled, cancel.reason});
        job.subState = SubState::Cancelling;
        job.reason = cancel.reason;
    }

    void operator()(const event::Ended& end) const {
        job.subState = SubState::Ended;
        job.status = JobStatus::Done;
        job.outcome = end.outcome;
        job.reason = end.reason;
        job.exitCode = end.exitCode;
        job.signal = end.signal;
        job.cpuTime = end.cpuTime;
        job.nativeState = end.nativeState;
        job.ended = end.ended.value_or(now);
        if (end.started) job.started = end.started;
        if (!end.hosts.empty()) job.hosts = end.hosts;
        job.hasRun = job.started.has_value();
    }
};

}  // namespace

Job applied(Job job, const JobEvent& event, Time now) {
    if (!job.isEnded()) std::visit(EventApplier{job, now}, event);
    return job;
}

std::string summaryOf(const Job& job) {
    std::string text = nameOf(job.subState);
    if (job.subState == SubState::Accepted) text += " for " + job.owner;
    if (job.outcome) text += ", " + nameOf(*job.outcome);
    if (job.exitCode) text += fmt::format(", exit code {}", *job.exitCode);
    if (!job.nativeId.empty()) text += fmt::format(" (job {})", job.nativeId);
    if (!job.reason.empty()) text += ": " + excerpt(job.reason, 400);
    return text;
}

}  // namespace gridgate
