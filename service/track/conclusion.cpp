#include "service/track/conclusion.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

namespace gridgate {
namespace {

using Judgement = std::optional<std::pair<Outcome, std::string>>;

// In lower case: of Slurm, the kernel, C, Python, Java, C++, the GNU tools and the loader.
constexpr std::string_view kWordsOfMemory[] = {
    "exceeded job memory limit", "oom-kill",    "oom_kill",  "out of memory",
    "cannot allocate memory",    "memoryerror", "bad_alloc", "memory exhausted",
    "failed to map segment"};

// Of the wrapper, shells and the loader.
constexpr std::string_view kWordsOfAbsence[] = {"there is no program", "is not on path", "is not executable",
                                                "not found", "no such file"};

bool hasAnyOf(const std::string& text, const auto& phrases) {
    return std::ranges::any_of(phrases, [&](std::string_view phrase) { return contains(text, phrase); });
}

// A shell reports death by signal n as 128 + n, and cannot tell that from an exit with the same code.
std::optional<int64_t> signalIn(int64_t status) {
    return status > 128 && status - 128 <= SIGRTMAX ? std::optional(status - 128) : std::nullopt;
}

std::string deathBy(int64_t signal) {
    const char* description = ::sigdescr_np(static_cast<int>(signal));
    return fmt::format("it was ended by signal {} ({})", signal, description != nullptr ? description : "real-time");
}

Judgement byStatus(int64_t status, const std::string& problem) {
    if (status == 0) return {{Outcome::Succeeded, ""}};
    if (!problem.empty()) return {{Outcome::Failed, problem}};
    if (const auto signal = signalIn(status)) return {{Outcome::Failed, deathBy(*signal)}};
    return {{Outcome::Failed, fmt::format("the program exited with code {}", status)}};
}

// The scheduler's clock starts before the wrapper's, and signs of life have gaps, so "at the limit" is approximate.
bool stoppedAtItsLimit(const Job& job, const EndingFacts& facts) {
    const WrapperRecord& wrapper = facts.wrapper;
    const bool wouldBeTold = facts.schedulerReportsTimeOuts && (facts.scheduler || !wrapper.end);
    if (wouldBeTold || !job.wallTime || !wrapper.started) return false;
    const Seconds margin = std::min(*job.wallTime / 10, Seconds(60)) + Seconds(2);
    const Time limit = *wrapper.started + *job.wallTime;
    if (wrapper.end && wrapper.end->signalReceived == "XCPU") return wrapper.end->status != 0;  // a soft limit
    if (wrapper.end) return !wrapper.end->signalReceived.empty() && wrapper.end->time >= limit - margin;
    return facts.graceOver && std::max(wrapper.lastAlive, wrapper.started) >= limit - 2 * margin;
}

// A wrapper passes on its program's exit code, and has one of its own for having run nothing.
std::optional<int64_t> programsExitCode(const EndingFacts& facts) {
    const WrapperRecord& wrapper = facts.wrapper;
    const std::optional<int64_t> code = facts.scheduler ? facts.scheduler->exitCode : std::nullopt;
    // An untouched folder belies it. One that has lost its script has been cleared by the job.
    const bool mayHaveRun = wrapper.claimant || (!wrapper.hasScript && code != kRanNothing);
    return mayHaveRun ? code : std::nullopt;
}

Judgement withoutRecord(const EndingFacts& facts, const JobInfo& scheduler) {
    const bool began = facts.wrapper.claimant.has_value();
    if (scheduler.signal && (facts.schedulerReportsTimeOuts || facts.graceOver))
        return {{Outcome::Failed, scheduler.reason.empty() ? deathBy(*scheduler.signal) : scheduler.reason}};
    if (!facts.graceOver) return std::nullopt;
    if (const std::optional<int64_t> code = programsExitCode(facts)) return byStatus(*code, "");
    if (facts.wrapper.claimedByService && scheduler.exitCode == kRanNothing)
        return {{Outcome::NotRun, "gridgate had begun to end it when it was interrupted, so it could not start"}};
    if (began) return {{Outcome::Lost, "it started, and then left the scheduler with no record of its end"}};
    if (facts.scheduler) {
        return {{Outcome::Lost,
                 "the scheduler ended it, but its folder has no record: it was spoilt or removed, or nodes do not see "
                 "jobs_dir"}};
    }
    return {{Outcome::Lost, "it left the scheduler, and there is no record that it ever started"}};
}

// The first rule that holds decides. conclusion.h gives the order in words.
Judgement judge(const Job& job, const EndingFacts& facts) {
    const JobInfo scheduler = facts.scheduler.value_or(JobInfo{});
    const WrapperRecord& wrapper = facts.wrapper;
    const std::optional<Outcome> reported = scheduler.outcome;
    const bool cancelling = job.subState == SubState::Cancelling;
    const bool cancelled = cancelling || reported == Outcome::Cancelled;

    if (cancelling && wrapper.claimedByService) return {{Outcome::Cancelled, job.reason}};
    if (reported == Outcome::TimedOut || reported == Outcome::OutOfMemory) return {{*reported, scheduler.reason}};
    // A bare "failed" only echoes the wrapper's status, and the wrapper's record says more.
    const bool echoesStatus =
        reported == Outcome::Succeeded || (reported == Outcome::Failed && scheduler.reason.empty());
    // A scheduler may signal the program's children first, and the program then seems to end of its own accord.
    const bool stoppedFirst =
        reported && !echoesStatus && scheduler.endTime && wrapper.end && wrapper.end->time >= scheduler.endTime;
    if (hasFinishedByItself(wrapper) && !stoppedFirst) return byStatus(wrapper.end->status, wrapper.end->problem);
    if (cancelled && (wrapper.end || reported || facts.cancelDelivered || facts.graceOver)) {
        return {{Outcome::Cancelled, cancelling ? job.reason : "it was cancelled outside gridgate"}};
    }
    if (reported && !echoesStatus) return {{*reported, scheduler.reason}};
    if (!wrapper.startedAgain && stoppedAtItsLimit(job, facts)) {
        return {{Outcome::TimedOut, "it reached its wall time limit of " + readable(*job.wallTime)}};
    }
    if (wrapper.startedAgain) {
        return {{Outcome::NodeFailed, "the scheduler interrupted it and started it again, but it is not Rerunnable"}};
    }
    if (!wrapper.end) return withoutRecord(facts, scheduler);
    if (wrapper.end->signalReceived == "TERM" && (!facts.scheduler || !facts.schedulerReportsTimeOuts)) {
        return {{Outcome::Cancelled, "it was stopped from outside gridgate"}};
    }
    return byStatus(wrapper.end->status, wrapper.end->problem);
}

// The kernel enforces the limit with SIGXCPU or SIGKILL, and a scheduler that polls with SIGTERM. The wrapper's count
// is rounded, and the kernel's clock is coarser than that.
bool isStoppedByCpuLimit(const Job& job, const event::Ended& end, const WrapperRecord& wrapper) {
    const std::optional<Seconds> limit = job.demand ? job.demand->cpuTime : std::nullopt;
    if (!limit || end.cpuTime <= Seconds(0) || end.cpuTime < *limit - std::min(*limit / 20, Seconds(5))) return false;
    const bool wasWarned = wrapper.end && !wrapper.end->signalReceived.empty();
    return end.signal == SIGKILL || end.signal == SIGXCPU || (wasWarned && end.exitCode != 0);
}

// Grid Engine stops a reservation's jobs a minute early.
bool isStoppedByReservation(const Job& job, const event::Ended& end, const ReservationInfo& reservation) {
    if (reservation.state == ReservationState::Cancelled) return end.outcome != Outcome::TimedOut;
    const Seconds margin(end.outcome == Outcome::TimedOut ? 90 : 5);
    const bool ranItsTime = job.wallTime && end.started && end.ended >= *end.started + *job.wallTime;
    if (ranItsTime || !reservation.endTime) return false;
    return end.ended ? end.ended >= *reservation.endTime - margin : isOver(reservation.state);
}

void nameLimit(const Job& job, const EndingFacts& facts, event::Ended& end) {
    const bool wasStopped = end.outcome == Outcome::Cancelled || end.outcome == Outcome::TimedOut;
    const bool isNamed = contains(end.reason, "CPU") || contains(end.reason, "reservation");
    const bool isSchedulersVerdict = facts.scheduler && facts.scheduler->outcome == Outcome::TimedOut;
    if (job.subState == SubState::Cancelling || isNamed) return;
    if ((wasStopped || end.outcome == Outcome::Failed) && !isSchedulersVerdict &&
        isStoppedByCpuLimit(job, end, facts.wrapper)) {
        if (end.outcome == Outcome::Cancelled) end.outcome = Outcome::Failed;
        end.reason = "it reached its CPU time limit of " + readable(job.demand->cpuTime.value());
        return;
    }
    const bool neverStarted =
        end.outcome == Outcome::Lost && !facts.wrapper.claimant && (facts.wrapper.hasScript || job.isMerged);
    if (!(wasStopped || neverStarted) || !facts.reservation || !isStoppedByReservation(job, end, *facts.reservation))
        return;
    if (neverStarted) end.outcome = Outcome::NotRun;
    end.reason = fmt::format("its reservation {} {}", job.reservation,
                             facts.reservation->state == ReservationState::Cancelled ? "was deleted" : "ended");
}

// A job's owner can rewrite the wrapper's record, so for what the job is charged, the scheduler's figures count. The
// wrapper only adds the seconds that a scheduler has dropped.
void preferSchedulersFigures(const EndingFacts& facts, event::Ended& end) {
    if (!facts.scheduler || !facts.schedulersStep) return;
    const JobInfo& scheduler = *facts.scheduler;
    if (facts.wrapper.startedAgain && end.outcome == Outcome::NodeFailed)
        return;  // they are of the start that it declined
    const auto within = [&](std::optional<Time> own, Time theirs) {
        return std::clamp(own.value_or(theirs), theirs, theirs + *facts.schedulersStep - Seconds(1));
    };
    if (scheduler.startTime && (end.started || end.exitCode)) end.started = within(end.started, *scheduler.startTime);
    if (scheduler.endTime) end.ended = within(end.ended, *scheduler.endTime);
    if (scheduler.cpuTime) end.cpuTime = scheduler.cpuTime;
}

}  // namespace

bool hasFinishedByItself(const WrapperRecord& wrapper) {
    return wrapper.end && wrapper.end->signalReceived.empty() && !signalIn(wrapper.end->status);
}

std::optional<event::Ended> conclude(const Job& job, const EndingFacts& facts) {
    const Judgement judgement = judge(job, facts);
    if (!judgement) return std::nullopt;

    const JobInfo scheduler = facts.scheduler.value_or(JobInfo{});
    const WrapperRecord& wrapper = facts.wrapper;
    event::Ended end{.outcome = judgement->first,
                     .reason = judgement->second,
                     .started = wrapper.started,
                     .ended = scheduler.endTime,
                     .cpuTime = scheduler.cpuTime,
                     .hosts = scheduler.executionHosts,
                     .nativeState = scheduler.nativeState,
                     .queue = job.demand && job.demand->namesSeveralQueues ? scheduler.queueName : ""};
    if (wrapper.end) {
        end.exitCode = wrapper.end->status;
        end.signal = signalIn(wrapper.end->status);
        // The wrapper counts only its own children.
        if (std::max(end.hosts.size(), job.hosts.size()) <= 1)
            end.cpuTime = std::max(end.cpuTime, wrapper.end->cpuTime);
        if (wrapper.end->time) end.ended = wrapper.end->time;
    } else if ((wrapper.claimant || programsExitCode(facts)) && !wrapper.startedAgain) {
        end.signal = scheduler.signal;
        if (end.outcome == Outcome::Succeeded || end.outcome == Outcome::Failed) end.exitCode = scheduler.exitCode;
    }
    nameLimit(job, facts, end);
    preferSchedulersFigures(facts, end);
    return end;
}

std::optional<event::Ended> concludeByScheduler(const Job& job, const JobInfo& scheduler) {
    // With twins, the one that is followed may not be the one that ran.
    if (job.copies > 1 || scheduler.exitCode == kRanNothing || scheduler.cause == Cause::LaunchFailed)
        return std::nullopt;
    Job uncancelled = job;
    uncancelled.subState = SubState::Running;
    const WrapperRecord presumed{.claimant = job.nativeId, .started = job.started};
    std::optional<event::Ended> end =
        conclude(uncancelled, {.scheduler = scheduler, .wrapper = presumed, .graceOver = true});
    return end && end->outcome != Outcome::Lost ? end : std::nullopt;
}

// A job that has run and then cleared its folder would look the same after a restart, and must not run again.
bool hasFailedToLaunch(const Job& job, const EndingFacts& facts) {
    const WrapperRecord& wrapper = facts.wrapper;
    if (!facts.scheduler || job.subState == SubState::Cancelling || job.restarts > 0) return false;
    if (wrapper.claimant || wrapper.claimedByService || wrapper.isSpoilt ||
        !(wrapper.hasScript || job.isMember() || job.isMerged))
        return false;
    const JobInfo& scheduler = *facts.scheduler;
    if (scheduler.outcome == Outcome::Cancelled) return false;
    return scheduler.exitCode == kRanNothing || scheduler.cause == Cause::LaunchFailed ||
           (scheduler.outcome == Outcome::NodeFailed && wrapper.hasScript);
}

std::optional<Diagnosis> diagnoseEnding(const event::Ended& end, const std::function<Strings()>& lastWords) {
    if (end.outcome == Outcome::TimedOut || contains(end.reason, "CPU time limit")) return Diagnosis::OutOfTime;
    if (end.outcome == Outcome::OutOfMemory) return Diagnosis::OutOfMemory;
    if (end.outcome == Outcome::NotRun && contains(end.reason, "reservation")) return Diagnosis::ReservationEnded;
    if (end.outcome != Outcome::Failed) return std::nullopt;
    Strings lines = lastWords();
    std::erase_if(lines, [](const std::string& line) { return contains(lowerCase(line), "warning"); });
    const std::string words = lowerCase(end.reason + "\n" + join(lines, "\n"));
    if (hasAnyOf(words, kWordsOfMemory)) return Diagnosis::OutOfMemory;
    const int64_t code = end.exitCode.value_or(0);
    if ((code == 126 || code == 127) && hasAnyOf(words, kWordsOfAbsence)) return Diagnosis::MissingProgram;
    return std::nullopt;
}

}  // namespace gridgate
