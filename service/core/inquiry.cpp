#include "service/core/inquiry.h"

#include "service/core/checked_control.h"
#include "service/core/unstarted.h"
#include "service/health/endings.h"

namespace gridgate {
namespace {

// The folder may say more than the scheduler, so it is waited for this many times record_grace.
constexpr int kGracesForAFolder = 10;

class Inquiry {
public:
    Inquiry(const Context& context, Canceller& canceller, const Finding& finding, Dossier& dossier)
        : context_(context), canceller_(canceller), finding_(finding), job_(*finding.job), dossier_(dossier) {
        if (finding.listed) evidence_.scheduler = finding.listed->info;
        if (!finding.listed && job_.lastWord) evidence_.scheduler = *job_.lastWord;
        evidence_.schedulerReportsTimeOuts = context.backend.capabilities().reportsTimeOuts;
        evidence_.cancelDelivered = canceller.hasReached(job_);
    }

    std::optional<JobEvent> withFolder() {
        readRecord();
        const WrapperRecord& record = evidence_.wrapper;
        const bool isNamed = record.claimant && record.claimant != kUnnamedClaimant;
        if (isNamed && context_.backend.jobKey(*record.claimant) != context_.backend.jobKey(job_.nativeId))
            return event::Submitted{*record.claimant};
        // Until there is a claim, any of them may yet turn out to be the one that runs the program.
        if (isNamed || record.claimedByService) {
            for (const std::string& twin : finding_.twins) canceller_.cancelCopy(job_, twin);
        } else if (!isListedAlive() && !finding_.twins.empty()) {
            return event::Submitted{finding_.twins.front()};
        }
        if (isListedAlive()) return event::Observed{*finding_.listed};

        // It may still be alive, unless its program has finished of its own accord.
        if (isUnasked() && !hasFinishedByItself(record)) return whileUnreachable(lookUpTrouble());

        // Accounting takes a job without a record for one that was deleted, if it is told that it never started.
        dossier_.hasSeenClaim = record.claimant.has_value();
        if (record.claimant && finding_.presumedNoClaim && verdict() == Outcome::Cancelled) {
            context_.following.nudge();
            return std::nullopt;
        }
        evidence_.graceOver = isGraceOver();
        if (hasFailedToLaunch(job_, evidence_) && !hasOwnerSpoiltLog()) return relaunch();
        return end();
    }

    std::optional<JobEvent> withoutFolder(const std::string& fault) {
        if (isListedAlive()) return event::Observed{*finding_.listed};
        return whileUnreachable(
            isUnasked() ? lookUpTrouble()
                        : "it has left the scheduler, but its folder cannot be read to tell how it ended: " + fault);
    }

private:
    bool isUnasked() const { return !finding_.listed && !finding_.lookUpFault.empty(); }
    std::string lookUpTrouble() const {
        return "the scheduler does not list it, and cannot be asked for it: " + finding_.lookUpFault;
    }

    JobEvent whileUnreachable(const std::string& trouble) {
        if (!dossier_.unreachable) dossier_.unreachable.emplace();
        dossier_.unreachable->noteFailure(context_.system.steadyNow(), Seconds(5));
        const Milliseconds lasted = dossier_.unreachable->lasted();
        const bool hasWaited = lasted >= kGracesForAFolder * context_.settings.recordGrace;

        const bool isSurelyGone = job_.copies <= 1 && !job_.nativeId.empty() && !isUnasked();
        const bool wasStopped = !verdict() || verdict() == Outcome::Cancelled;
        if (job_.subState == SubState::Cancelling && wasStopped && (isSurelyGone || hasWaited) &&
            finding_.twins.empty())
            return event::Ended{.outcome = Outcome::Cancelled,
                                .reason = job_.reason,
                                .nativeState = evidence_.scheduler.value_or(JobInfo{}).nativeState};
        if (hasWaited && evidence_.scheduler && finding_.twins.empty()) {
            if (std::optional<event::Ended> end = concludeByScheduler(job_, *evidence_.scheduler)) return *end;
        }
        if (lasted >= context_.settings.giveUpAfter && finding_.twins.empty())
            return event::Ended{Outcome::Lost, givenUpFor(context_.settings.giveUpAfter, trouble)};
        return event::Stalled{trouble, job_.lastWord ? std::nullopt : evidence_.scheduler};
    }

    bool isListedAlive() const { return finding_.listed && isAlive(&*finding_.listed); }
    std::optional<Outcome> verdict() const { return evidence_.scheduler ? evidence_.scheduler->outcome : std::nullopt; }

    // The scheduler has dropped the only copy at our request, so nothing is left that could start.
    bool isCleanlyCancelled() const {
        return job_.subState == SubState::Cancelling && job_.copies <= 1 && !job_.nativeId.empty() &&
               (verdict() == Outcome::Cancelled || (evidence_.cancelDelivered && !verdict()));
    }

    // What is missing counts only on the real share, and a barred folder only if its owner has done that.
    void readRecord() {
        WrapperRecord& record = evidence_.wrapper;
        record = context_.folderOf(job_).read();
        if (record.isSpoilt) return context_.share.checkAccount(job_);
        if (record.end || isCleanlyCancelled()) return;
        context_.share.confirm(job_);
        // The share may have come back between the two.
        if (!record.claimant) record = context_.folderOf(job_).read();
    }

    // A new sign of life shows that the listing is wrong, and the job is running.
    bool isGraceOver() {
        const Moment now = context_.system.steadyNow();
        const bool isNew =
            std::exchange(dossier_.lastSignOfLife, evidence_.wrapper.lastAlive) != evidence_.wrapper.lastAlive;
        if (!dossier_.silentSince || isNew) dossier_.silentSince = now;
        const Milliseconds grace = context_.settings.recordGrace + evidence_.wrapper.gapBetweenSignsOfLife();
        return context_.backend.capabilities().isEmbedded ||
               (finding_.isComplete && now - *dossier_.silentSince >= grace);
    }

    // No scheduler can launch a job whose log it cannot open, however often that is submitted.
    bool hasOwnerSpoiltLog() const {
        try {
            if (evidence_.wrapper.hasScript) context_.folderOf(job_).checkLaunchable();
            return false;
        } catch (const Error& error) {
            return context_.share.blame(job_, error).verdict == Verdict::Refused;
        }
    }

    JobEvent relaunch() const {
        const JobInfo& scheduler = evidence_.scheduler.value();
        const std::string fault =
            "the scheduler could not start it: " +
            (scheduler.reason.empty()
                 ? "its host cannot reach its folder in jobs_dir, or job_path lacks the basic programs"
                 : scheduler.reason);
        Milliseconds rested{};
        for (int64_t failures = 1; failures <= job_.failedLaunches; ++failures)
            rested += restAfterFailedLaunch(failures);
        if (rested < context_.settings.giveUpAfter) return event::LaunchFailed{fault + "; it will be submitted again"};
        return endUnstarted(context_, job_, {Outcome::NotRun, givenUpFor(context_.settings.giveUpAfter, fault)});
    }

    std::optional<JobEvent> end() {
        const WrapperRecord& record = evidence_.wrapper;
        const bool isUnclaimed = !record.claimant && !record.claimedByService && !record.isSpoilt;
        const bool mustBar = isUnclaimed && !isCleanlyCancelled();
        // Taking the claim proves that a cancelled job never started, so no record need be waited for.
        if (mustBar && job_.subState == SubState::Cancelling) evidence_.graceOver = true;
        std::optional<event::Ended> end = conclude(job_, evidence_);
        if (!end) return std::nullopt;
        end->diagnosis = health::diagnoseEnding(context_, job_, *end);
        if (!mustBar) return *end;
        return barFromStarting(context_, job_) ? std::optional<JobEvent>(*end) : std::nullopt;
    }

    const Context& context_;
    Canceller& canceller_;
    const Finding& finding_;
    const Job& job_;
    Dossier& dossier_;
    Evidence evidence_;
};

}  // namespace

std::optional<JobEvent> inquire(const Context& context, Canceller& canceller, const Finding& finding,
                                Dossier& dossier) {
    Inquiry inquiry(context, canceller, finding, dossier);
    try {
        std::optional<JobEvent> event = inquiry.withFolder();
        if (finding.lookUpFault.empty()) dossier.unreachable.reset();
        return event;
    } catch (const Error& error) {
        dossier.silentSince.reset();
        return inquiry.withoutFolder(context.share.blame(*finding.job, error).reason);
    }
}

}  // namespace gridgate
