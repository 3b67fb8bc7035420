#include "service/track/inquiry.h"

#include "service/folders/unstarted.h"

namespace gridgate {
namespace {

// The folder may say more than the scheduler, so it is waited for this many times record_grace.
constexpr int kGracesForAFolder = 10;

}  // namespace

Inquiry::Inquiry(const Settings& settings, const TimeSource& clock, Cluster& cluster, JobFolders& folders,
                 const JobOutput& output, Canceller& canceller, const SchedulerReport& report, InquiryState& state)
    : settings_(settings),
      clock_(clock),
      cluster_(cluster),
      folders_(folders),
      output_(output),
      canceller_(canceller),
      report_(report),
      state_(state) {
    if (report.listed) facts_.scheduler = report.listed->info;
    if (!report.listed && job_.lastWord) facts_.scheduler = *job_.lastWord;
    facts_.schedulerReportsTimeOuts = cluster.capabilities().reportsTimeOuts;
    if (!cluster.capabilities().isEmbedded)
        facts_.schedulersStep = Seconds(cluster.capabilities().timesJobsInMinutes ? 60 : 1);
    facts_.cancelDelivered = canceller.hasReached(job_);
    if (!job_.reservation.empty())
        facts_.reservation = findReservation(*cluster.snapshot(), job_.reservation, clock.time());
}

std::optional<JobEvent> Inquiry::run() {
    try {
        std::optional<JobEvent> event = withFolder();
        if (report_.lookUpFault.empty()) state_.unreachable.reset();
        return event;
    } catch (const Error& error) {
        state_.silentSince.reset();
        return withoutFolder(folders_.blame(job_, error).reason);
    }
}

std::optional<JobEvent> Inquiry::withFolder() {
    readRecord();
    const WrapperRecord& record = facts_.wrapper;
    const bool isNamed = record.claimant && record.claimant != kUnnamedClaimant;
    if (isNamed && cluster_.backend().jobKey(*record.claimant) != cluster_.backend().jobKey(job_.nativeId))
        return event::Submitted{*record.claimant};
    // Until there is a claim, any of them may yet turn out to be the one that runs the program.
    if (isNamed || record.claimedByService) {
        for (const std::string& twin : report_.twins) canceller_.cancelCopy(job_, twin);
    } else if (!isListedAlive() && !report_.twins.empty()) {
        return event::Submitted{report_.twins.front()};
    }
    if (isListedAlive()) return event::Observed{*report_.listed};
    const bool isUnclaimed = !record.claimant && !record.claimedByService;
    if (isUnclaimed && job_.subState != SubState::Cancelling && record.hasWithdrawn(job_.nativeId))
        return event::LaunchFailed{"its task was withdrawn for a hold; it will be submitted again"};

    if (facts_.scheduler && facts_.scheduler->cause == Cause::Moved) {
        if (isAliveElsewhere()) return event::Observed{asItsFolderShows()};
        facts_.scheduler.reset();
    }

    // It may still be alive, unless its program has finished of its own accord.
    if (isUnasked() && !hasFinishedByItself(record)) return whileUnreachable(lookUpTrouble());

    // Accounting takes a job without a record for one that was deleted, if it is told that it never started.
    state_.hasSeenClaim = record.claimant.has_value();
    if (record.claimant && report_.presumedNoClaim && reported() == Outcome::Cancelled) {
        cluster_.pollJobsSoon();
        return std::nullopt;
    }
    facts_.graceOver = isGraceOver();
    if (hasFailedToLaunch(job_, facts_) && !hasOwnerSpoiltLog()) return relaunch();
    return end();
}

// One that has not started can be cancelled by its claim. One that has is given up when its signs of life stop.
bool Inquiry::isAliveElsewhere() {
    if (facts_.wrapper.claimant) return !facts_.wrapper.end && !isGraceOver();
    state_.silentSince.reset();
    return job_.subState != SubState::Cancelling;
}

SchedulerJob Inquiry::asItsFolderShows() const {
    const bool hasStarted = facts_.wrapper.claimant.has_value();
    SchedulerJob job{.info = facts_.scheduler.value(), .phase = hasStarted ? Phase::Running : Phase::Queued};
    job.info.jobStatus = hasStarted ? JobStatus::Running : JobStatus::Pending;
    job.info.startTime = facts_.wrapper.started;
    return job;
}

JobEvent Inquiry::withoutFolder(const std::string& fault) {
    if (isListedAlive()) return event::Observed{*report_.listed};
    return whileUnreachable(
        isUnasked() ? lookUpTrouble()
                    : "it has left the scheduler, but its folder cannot be read to tell how it ended: " + fault);
}

std::string Inquiry::lookUpTrouble() const {
    return "the scheduler does not list it, and cannot be asked for it: " + report_.lookUpFault;
}

JobEvent Inquiry::whileUnreachable(const std::string& trouble) {
    if (!state_.unreachable) state_.unreachable.emplace();
    state_.unreachable->noteFailure(clock_.steadyNow(), Seconds(5));
    const Milliseconds lasted = state_.unreachable->lasted();
    const bool hasWaited = lasted >= kGracesForAFolder * settings_.recordGrace;

    const bool isSurelyGone = job_.copies <= 1 && !job_.nativeId.empty() && !isUnasked();
    const bool wasStopped = !reported() || reported() == Outcome::Cancelled;
    if (job_.subState == SubState::Cancelling && wasStopped && (isSurelyGone || hasWaited) && report_.twins.empty())
        return event::Ended{.outcome = Outcome::Cancelled,
                            .reason = job_.reason,
                            .nativeState = facts_.scheduler.value_or(JobInfo{}).nativeState};
    if (hasWaited && facts_.scheduler && report_.twins.empty()) {
        if (std::optional<event::Ended> end = concludeByScheduler(job_, *facts_.scheduler)) return *end;
    }
    if (lasted >= settings_.giveUpAfter && report_.twins.empty())
        return event::Ended{Outcome::Lost, givenUpFor(settings_.giveUpAfter, trouble)};
    return event::Stalled{trouble, job_.lastWord ? std::nullopt : facts_.scheduler};
}

// The scheduler has dropped the only copy at our request, so nothing is left that could start.
bool Inquiry::isCleanlyCancelled() const {
    return job_.subState == SubState::Cancelling && job_.copies <= 1 && !job_.nativeId.empty() &&
           (reported() == Outcome::Cancelled || (facts_.cancelDelivered && !reported()));
}

// What is missing counts only on the real share, and a barred folder only if its owner has done that.
void Inquiry::readRecord() {
    WrapperRecord& record = facts_.wrapper;
    record = folders_.of(job_).read();
    if (record.isSpoilt) return folders_.checkAccount(job_);
    if (record.end || isCleanlyCancelled()) return;
    folders_.confirm(job_);
    // The share may have come back between the two.
    if (!record.claimant) record = folders_.of(job_).read();
}

// A new sign of life shows that the listing is wrong, and the job is running.
bool Inquiry::isGraceOver() {
    const Moment now = clock_.steadyNow();
    const bool isNew = std::exchange(state_.lastSignOfLife, facts_.wrapper.lastAlive) != facts_.wrapper.lastAlive;
    if (!state_.silentSince || isNew) state_.silentSince = now;
    const Milliseconds grace = settings_.recordGrace + facts_.wrapper.gapBetweenSignsOfLife();
    return cluster_.capabilities().isEmbedded || (report_.isComplete && now - *state_.silentSince >= grace);
}

// No scheduler can launch a job whose log it cannot open, however often that is submitted.
bool Inquiry::hasOwnerSpoiltLog() const {
    try {
        if (facts_.wrapper.hasScript) folders_.of(job_).checkLaunchable();
        return false;
    } catch (const Error& error) {
        return folders_.blame(job_, error).verdict == Verdict::Refused;
    }
}

JobEvent Inquiry::relaunch() const {
    const JobInfo& scheduler = facts_.scheduler.value();
    const std::string fault =
        "the scheduler could not start it: " +
        (scheduler.reason.empty() ? "its host cannot reach its folder in jobs_dir, or job_path lacks the basic programs"
                                  : scheduler.reason);
    Milliseconds waited{};
    for (int64_t failures = 1; failures <= job_.failedLaunches; ++failures) waited += delayAfterFailedLaunch(failures);
    if (waited < settings_.giveUpAfter) return event::LaunchFailed{fault + "; it will be submitted again"};
    return endUnstarted(folders_, job_, {Outcome::NotRun, givenUpFor(settings_.giveUpAfter, fault)});
}

std::optional<JobEvent> Inquiry::end() {
    const WrapperRecord& record = facts_.wrapper;
    const bool isUnclaimed = !record.claimant && !record.claimedByService && !record.isSpoilt;
    const bool mustBar = isUnclaimed && !isCleanlyCancelled();
    // Taking the claim proves that a cancelled job never started, so no record need be waited for.
    if (mustBar && job_.subState == SubState::Cancelling) facts_.graceOver = true;
    std::optional<event::Ended> end = conclude(job_, facts_);
    if (!end) return std::nullopt;
    end->diagnosis = diagnoseEnding(*end, [&] { return output_.lastWordsOf(job_, 3).lines; });
    if (!mustBar) return *end;
    return barFromStarting(folders_, job_) ? std::optional<JobEvent>(*end) : std::nullopt;
}

}  // namespace gridgate
