#include "service/core/concluder.h"

#include "service/core/checked_control.h"

namespace gridgate {

void Concluder::lookInto(std::vector<Finding> findings) {
    std::map<std::string, std::vector<Finding>> unlisted;  // by account
    std::vector<Finding> listed;
    std::unique_lock lock(mutex_);
    for (auto& [id, each] : cases_) each.isCurrent = false;
    for (Finding& finding : findings) {
        Case& own = cases_[finding.job->id];
        own.isCurrent = true;
        const std::optional<Backoff>& unreachable = own.dossier.unreachable;
        if (own.isOpen || (unreachable && !unreachable->isDue(context_.system.steadyNow()))) continue;
        own.isOpen = true;
        if (finding.listed) own.hidden.reset();
        const bool mustAsk = !finding.listed && !finding.job->nativeId.empty();
        finding.presumedNoClaim = mustAsk && !finding.job->hasRun && !own.dossier.hasSeenClaim;
        (mustAsk ? unlisted[finding.job->account] : listed).push_back(std::move(finding));
    }
    std::erase_if(cases_, [](const auto& each) { return !each.second.isOpen && !each.second.isCurrent; });
    lock.unlock();

    for (const Finding& finding : listed) readFolder(finding);
    for (auto& [account, some] : unlisted) {
        context_.commandWork.post(account, "look up", [this, some = std::move(some)]() mutable {
            try {
                askScheduler(some);
            } catch (const std::exception& error) {
                for (Finding& finding : some) finding.lookUpFault = error.what();
            }
            for (const Finding& finding : some) readFolder(finding);
        });
    }
}

// A listing may hide a job from the operator, or simply leave it out.
void Concluder::askScheduler(std::vector<Finding>& findings) {
    const std::string account = findings.front().job->account;
    Strings ids;
    for (const Finding& finding : findings) ids.push_back(finding.job->nativeId);
    const Result<Backend::Jobs> asOwner = context_.backend.lookUp(account, ids);
    if (!asOwner.done() && asOwner.scope == Scope::Account) context_.share.suspect(account);
    if (!asOwner.done()) {
        for (Finding& finding : findings) finding.lookUpFault = asOwner.reason;
        return;
    }

    const ListingIndex index(context_.backend, asOwner.value);
    std::vector<Finding*> gone;
    for (Finding& finding : findings) {
        const SchedulerJob* listed = index.find(*finding.job);
        if (listed == nullptr) gone.push_back(&finding);
        if (listed != nullptr) finding.listed = *listed;
        if (listed != nullptr) finding.presumedNoClaim = false;
        const std::lock_guard lock(mutex_);
        cases_[finding.job->id].hidden = isAlive(listed) ? std::optional(listed->info) : std::nullopt;
    }
    askAccounting(gone, "");
    std::erase_if(gone, [](const Finding* finding) { return finding->listed.has_value(); });
    if (context_.settings.isSite()) askAccounting(gone, account);
}

void Concluder::askAccounting(const std::vector<Finding*>& findings, const std::string& asAccount) {
    if (findings.empty()) return;
    std::vector<JobHandle> handles;
    for (const Finding* finding : findings) {
        const Job& job = *finding->job;
        handles.push_back({job.nativeId, job.account, job.accepted, !finding->presumedNoClaim});
    }
    const Result<Backend::Jobs> records = context_.backend.finalRecords(handles, asAccount);
    const ListingIndex index(context_.backend, records.value);
    for (Finding* finding : findings) {
        // The owner may not be allowed to ask at all.
        if (asAccount.empty()) finding->isComplete = records.done();
        const SchedulerJob* record = index.find(*finding->job);
        if (record == nullptr) continue;
        finding->listed = *record;
        finding->listed->phase = Phase::Ended;
    }
}

void Concluder::readFolder(const Finding& finding) {
    const JobPtr& job = finding.job;
    if (finding.listed && isAlive(&*finding.listed) && finding.twins.empty()) {
        std::unique_lock lock(mutex_);
        cases_[job->id].dossier = {};
        lock.unlock();
        return close(job, event::Observed{*finding.listed});
    }
    context_.folderWork.post(job->account, groupOf(*job), [this, finding] {
        std::unique_lock lock(mutex_);
        Dossier dossier = cases_[finding.job->id].dossier;
        lock.unlock();
        std::optional<JobEvent> event;
        try {
            event = inquire(context_, canceller_, finding, dossier);
        } catch (const std::exception& error) {
            event = event::Stalled{fmt::format("gridgate failed while finding out how it ended: {}", error.what())};
        }
        lock.lock();
        cases_[finding.job->id].dossier = dossier;
        cases_[finding.job->id].isUnasked = !finding.lookUpFault.empty();
        lock.unlock();
        close(finding.job, std::move(event));
    });
}

void Concluder::close(const JobPtr& job, std::optional<JobEvent> event) {
    const std::lock_guard lock(mutex_);
    if (!event) {
        cases_[job->id].isOpen = false;
        return;
    }
    results_.push_back({job->id, std::move(*event), job});
    context_.concluding.nudge();
}

void Concluder::storeResults() {
    std::unique_lock lock(mutex_);
    const std::vector<JobChange> changes = std::exchange(results_, {});
    lock.unlock();
    const auto reopen = [&] {
        const std::lock_guard again(mutex_);
        for (const JobChange& change : changes) cases_[change.id].isOpen = false;
    };
    std::vector<JobPtr> jobs;
    try {
        jobs = context_.jobs.apply(changes);
    } catch (const std::exception&) {
        reopen();
        throw;
    }
    reopen();

    bool hasRoom = false;
    for (size_t i = 0; i < jobs.size(); ++i) {
        const JobEvent& event = changes[i].event;
        const bool isEnding =
            std::holds_alternative<event::Ended>(event) || std::holds_alternative<event::LaunchFailed>(event);
        hasRoom = hasRoom || isEnding;
        // The job had changed meanwhile, or goes by another id now.
        const bool isStillFollowed = jobs[i] && !jobs[i]->isPastScheduler() && !jobs[i]->awaitsSubmission();
        if (isStillFollowed && (isEnding || std::holds_alternative<event::Submitted>(event)))
            context_.following.nudge();
    }
    if (!changes.empty()) context_.examining.nudge();
    if (!hasRoom) return;
    context_.deferrals.noteDepartures();
    // The local backend forgets an ended job at the next poll.
    if (context_.backend.capabilities().isEmbedded) context_.following.nudge();
    context_.dispatching.nudge();
    context_.staging.nudge();
}

Troubles Concluder::troubles() const {
    const std::lock_guard lock(mutex_);
    const int64_t count = std::ranges::count_if(cases_, [](const auto& each) {
        const std::optional<Backoff>& failing = each.second.dossier.unreachable;
        return each.second.isUnasked && failing && failing->lasted() > Milliseconds(0);
    });
    if (count == 0) return {};
    return {{TroubledPart::lookup,
             fmt::format("the scheduler cannot be asked for {} that it does not list", counted(count, "job"))}};
}

void Concluder::addHiddenJobs(std::unordered_map<std::string, JobInfo>& listed) const {
    const std::lock_guard lock(mutex_);
    for (const auto& [id, each] : cases_) {
        if (each.hidden) listed.try_emplace(id, *each.hidden);
    }
}

}  // namespace gridgate
