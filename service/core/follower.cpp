#include "service/core/follower.h"

#include <utility>

#include "model/error.h"
#include "service/health/endings.h"

namespace gridgate {
namespace {

constexpr Seconds kCancelAgainAfter(5);

bool isAlive(const SchedulerJob* listed) {
    return listed != nullptr && listed->phase != Phase::Ended;
}

// One job's unreadable folder must not hold up the others.
void forJob(const Job& job, const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        log::warning("activity {}: {}", job.id, error.what());
    }
}

// A job that has spoilt its own folder has no record, and must not hold its place under max_submitted for ever.
// A failing share is waited for, unless the job is being cancelled.
WrapperRecord recordOf(const Context& context, const Job& job) {
    try {
        return context.folderOf(job).read();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid && job.subState != SubState::Cancelling) throw;
        return {.claimedByService = true};  // no wrapper could take the claim either
    }
}

}  // namespace

// One poll's answer, and what is to be done about it.
struct Follower::Round {
    const Backend& backend;
    Instant now;
    std::unordered_map<std::string, const SchedulerJob*> byKey{};
    std::unordered_multimap<std::string, const SchedulerJob*> byTag{};
    std::vector<JobChange> changes{};
    std::vector<std::pair<JobPtr, Evidence>> departed{};
    std::vector<std::pair<JobPtr, std::string>> toCancel{};
    std::vector<const SchedulerJob*> maybeLeftOver{};  // they have ended, or their activities have

    // Schedulers reuse ids, so a job with another tag or owner is not ours.
    const SchedulerJob* listingOf(const Job& job) const {
        const auto found = byKey.find(backend.jobKey(job.nativeId));
        if (found == byKey.end()) return nullptr;
        const SchedulerJob& listed = *found->second;
        const bool ours =
            listed.tag.empty() ? !listed.isOutsider && listed.info.ownerName == job.account : listed.tag == job.id;
        return ours ? &listed : nullptr;
    }

    Strings liveTwinsOf(const Job& job, const SchedulerJob* own) const {
        Strings twins;
        for (auto [at, end] = byTag.equal_range(job.id); at != end; ++at) {
            if (at->second != own && isAlive(at->second)) twins.push_back(at->second->info.jobId);
        }
        return twins;
    }
};

void Follower::step() {
    // Before the poll, or a job that is submitted meanwhile would seem to have vanished.
    const std::vector<JobPtr> followed = context_.jobs.followed();
    for (const JobPtr& job : followed) {
        if (job->subState != SubState::Cancelling || job->hasRun) continue;
        forJob(*job, [&] { context_.folderOf(*job).takeClaim(); });
    }

    Round round{context_.backend, context_.system.now()};
    Result<Backend::Jobs> listing = context_.backend.poll();
    if (!listing.done()) {
        context_.following.noteOutage();
        return context_.board.publish(&Snapshot::jobs, "jobs", round.now, Result<ListedJobs>(Status(listing)));
    }
    publish(listing.value, round);

    std::map<std::string, JobStatus> statuses;
    for (const SchedulerJob& listed : listing.value) {
        round.byKey[context_.backend.jobKey(listed.info.jobId)] = &listed;
        if (!listed.tag.empty()) round.byTag.emplace(listed.tag, &listed);
        if (isAlive(&listed) && listed.phase != Phase::Queued) statuses[listed.info.jobId] = listed.info.jobStatus;
    }
    if (std::exchange(lastStatuses_, statuses) != statuses) context_.surveying.nudge();

    for (const JobPtr& job : followed) forJob(*job, [&] { examine(job, round); });
    concludeDeparted(round);
    context_.jobs.apply(round.changes);
    context_.examining.nudge();
    if (!round.departed.empty()) {
        context_.dispatching.nudge();  // there may be room under max_submitted
        context_.staging.nudge();
    }
    tidyEnded(round);
    sendCancels(round);
}

// Also takes the tag from a job that has only copied it.
void Follower::publish(Backend::Jobs& listing, Round& round) {
    ListedJobs sorted;
    for (SchedulerJob& listed : listing) {
        const JobPtr job = listed.tag.empty() ? nullptr : context_.jobs.find(listed.tag);
        if (job && !job->isSweep() && listed.isActivity(job->id, job->account)) {
            sorted.ours[job->id] = listed.info;
            if (job->isPastScheduler() || !isAlive(&listed)) round.maybeLeftOver.push_back(&listed);
        } else {
            sorted.others.push_back({listed.info, listed.phase});
            if (job) listed.tag.clear();
        }
    }
    const Revisions::Pending changes(context_.revisions);
    outside_.track(sorted.others, changes);
    context_.board.publish(&Snapshot::jobs, "jobs", round.now, Result(std::move(sorted)));
}

void Follower::examine(const JobPtr& job, Round& round) {
    const SchedulerJob* listed = round.listingOf(*job);
    const Strings twins = round.liveTwinsOf(*job, listed);
    const auto adopt = [&](const std::string& nativeId) {
        round.changes.push_back({job->id, event::Submitted{nativeId}, job});
        context_.following.nudge();
    };

    WrapperRecord record;
    if (!isAlive(listed) || !twins.empty()) record = recordOf(context_, *job);
    const bool named = record.claimant && record.claimant != kUnnamedClaimant;
    if (named && round.backend.jobKey(*record.claimant) != round.backend.jobKey(job->nativeId)) {
        return adopt(*record.claimant);
    }
    // Until there is a claim, any of them may yet turn out to be the one that runs the program.
    if (named || record.claimedByService) {
        for (const std::string& twin : twins) round.toCancel.emplace_back(job, twin);
    } else if (!isAlive(listed) && !twins.empty()) {
        return adopt(twins.front());
    }

    if (isAlive(listed)) {
        round.changes.push_back({job->id, event::Observed{*listed}, job});
        if (job->subState == SubState::Cancelling) round.toCancel.emplace_back(job, listed->info.jobId);
    } else {
        round.departed.emplace_back(job, Evidence{listed ? std::optional(listed->info) : std::nullopt, record});
    }
}

void Follower::concludeDeparted(Round& round) {
    std::vector<JobHandle> unlisted;
    for (const auto& [job, evidence] : round.departed) {
        if (evidence.scheduler || job->nativeId.empty()) continue;
        unlisted.push_back({job->nativeId, job->account, job->accepted, evidence.wrapper.claimant.has_value()});
    }
    const Result<Backend::Jobs> accounted =
        unlisted.empty() ? Backend::Jobs{} : context_.backend.finalRecords(unlisted);
    for (const SchedulerJob& record : accounted.value) round.byKey[round.backend.jobKey(record.info.jobId)] = &record;

    std::map<std::string, Silence> undecided;
    for (auto& departure : round.departed) {
        const JobPtr& job = departure.first;
        Evidence& evidence = departure.second;
        if (const SchedulerJob* record = round.listingOf(*job)) evidence.scheduler = record->info;
        const Silence latest{round.now, evidence.wrapper.lastAlive};
        Silence& silence = silences_.try_emplace(job->id, latest).first->second;
        if (silence.lastSignOfLife != latest.lastSignOfLife) silence = latest;  // the listing is wrong: it is running
        const Milliseconds grace = context_.settings.recordGrace + evidence.wrapper.gapBetweenSignsOfLife();
        evidence.graceOver =
            round.backend.capabilities().isEmbedded || (accounted.done() && round.now - silence.since >= grace);
        evidence.schedulerReportsTimeOuts = round.backend.capabilities().reportsTimeOuts;
        evidence.cancelDelivered = cancelDelivered_.contains(job->id);
        undecided[job->id] = silence;
        forJob(*job, [&] {
            std::optional<event::Ended> end = conclude(*job, evidence);
            // A job that never started must stay that way; if it has just done so, the next poll sees that.
            const bool unclaimed = !evidence.wrapper.claimant && !evidence.wrapper.claimedByService;
            if (!end || (unclaimed && !context_.folderOf(*job).takeClaim())) return;
            end->diagnosis = health::diagnoseEnding(context_, *job, *end);
            round.changes.push_back({job->id, *end, job});
            cancelDelivered_.erase(job->id);
        });
    }
    silences_ = std::move(undecided);
}

// What the scheduler still has of activities that have ended is either history, or a submission that landed late.
void Follower::tidyEnded(Round& round) {
    std::vector<JobHandle> finished;
    for (const SchedulerJob* listed : round.maybeLeftOver) {
        const JobPtr job = context_.jobs.find(listed->tag);
        if (!job || !job->isPastScheduler()) continue;
        if (isAlive(listed)) round.toCancel.emplace_back(job, listed->info.jobId);
        if (!isAlive(listed)) finished.push_back({listed->info.jobId, job->account});
    }
    if (!finished.empty()) context_.backend.forget(finished);
}

void Follower::sendCancels(const Round& round) {
    std::erase_if(cancelSentAt_, [&](const auto& sent) { return round.now - sent.second >= kCancelAgainAfter; });
    std::vector<JobPtr> jobs;
    std::vector<JobHandle> handles;
    for (const auto& [job, nativeId] : round.toCancel) {
        if (!cancelSentAt_.try_emplace(nativeId, round.now).second) continue;
        jobs.push_back(job);
        handles.push_back({nativeId, job->account});
    }
    if (handles.empty()) return;
    const std::vector<Status> results = context_.backend.control(JobAction::Cancel, handles);
    for (size_t i = 0; i < handles.size(); ++i) {
        if (!results.at(i).done()) {
            log::warning("activity {}: cannot cancel job {} yet: {}", jobs[i]->id, handles[i].nativeId,
                         results[i].reason);
        } else if (jobs[i]->subState == SubState::Cancelling) {
            cancelDelivered_.insert(jobs[i]->id);
        }
    }
    context_.following.nudge();
}

}  // namespace gridgate
