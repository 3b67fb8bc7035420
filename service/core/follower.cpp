#include "service/core/follower.h"

#include <utility>

#include "service/core/checked_control.h"

namespace gridgate {
namespace {

// A job that changes while the scheduler writes its list may be in it twice. The line that has it alive is kept, since
// to take a job for ended too soon cannot be undone.
void dropRepeats(const Backend& backend, Backend::Jobs& listing) {
    std::unordered_map<std::string, size_t> places;
    Backend::Jobs kept;
    kept.reserve(listing.size());
    for (SchedulerJob& listed : listing) {
        const auto [place, isNew] =
            places.try_emplace(join({backend.jobKey(listed.info.jobId), listed.tag}, " "), kept.size());
        if (isNew) {
            kept.push_back(std::move(listed));
        } else if (isAlive(&listed) || !isAlive(&kept[place->second])) {
            kept[place->second] = std::move(listed);
        }
    }
    listing = std::move(kept);
}

}  // namespace

void Follower::step() {
    // Before the poll, or a job that is submitted meanwhile would seem to have vanished.
    const std::vector<JobPtr> followed = context_.jobs.followed();
    const Asked asked(context_.system);
    Result<Backend::Jobs> listing = context_.backend.poll();
    if (!listing.done()) {
        context_.following.noteOutage();
        return context_.board.publish(&Snapshot::jobs, "jobs", asked, Result<ListedJobs>(Status(listing)));
    }
    dropRepeats(context_.backend, listing.value);
    publish(listing.value, asked);

    std::unordered_multimap<std::string_view, const SchedulerJob*> aliveByTag;
    std::map<std::string, JobStatus> statuses;
    for (const SchedulerJob& listed : listing.value) {
        if (!isAlive(&listed)) continue;
        if (!listed.tag.empty()) aliveByTag.emplace(listed.tag, &listed);
        if (listed.phase != Phase::Queued) statuses[listed.info.jobId] = listed.info.jobStatus;
    }
    if (std::exchange(lastStatuses_, statuses) != statuses) context_.surveying.nudge();

    const ListingIndex index(context_.backend, listing.value);
    std::vector<JobChange> changes;
    std::vector<Finding> inDoubt;
    for (const JobPtr& job : followed) {
        const SchedulerJob* listed = index.find(*job);
        Strings twins;
        for (auto [at, end] = aliveByTag.equal_range(job->id); at != end; ++at) {
            if (at->second != listed) twins.push_back(at->second->info.jobId);
        }
        if (isAlive(listed) && twins.empty()) {
            changes.push_back({job->id, event::Observed{*listed}, job});
            if (listed->info.cause == Cause::SiteFault) context_.share.suspect(job->account);
        } else {
            inDoubt.push_back({job, listed != nullptr ? std::optional(*listed) : std::nullopt, std::move(twins)});
        }
    }
    concluder_.lookInto(std::move(inDoubt));
    context_.jobs.apply(changes);
    context_.examining.nudge();
    tidyEnded(listing.value);
}

// Also takes the tag from a job that has only copied it.
void Follower::publish(Backend::Jobs& listing, const Asked& asked) {
    ListedJobs sorted;
    for (SchedulerJob& listed : listing) {
        const JobPtr job = listed.tag.empty() ? nullptr : context_.jobs.find(listed.tag);
        if (job && !job->isSweep() && listed.isActivity(job->id, job->account)) {
            if (isAlive(&listed) || !sorted.ours.contains(job->id)) sorted.ours[job->id] = listed.info;
            if (!isAlive(&listed)) ++sorted.ourEnded;
        } else {
            sorted.others.push_back({listed.info, listed.phase});
            if (job) listed.tag.clear();
        }
    }
    concluder_.addHiddenJobs(sorted.ours);
    const Revisions::Pending changes(context_.revisions);
    outside_.track(sorted.others, changes);
    context_.board.publish(&Snapshot::jobs, "jobs", asked, Result(std::move(sorted)));
}

// What the scheduler still has of activities that have ended is either history, or a submission that landed late.
void Follower::tidyEnded(const Backend::Jobs& listing) {
    std::vector<JobHandle> finished;
    for (const SchedulerJob& listed : listing) {
        const JobPtr job = listed.tag.empty() ? nullptr : context_.jobs.find(listed.tag);
        if (!job || !job->isPastScheduler()) continue;
        if (isAlive(&listed)) canceller_.cancelCopy(*job, listed.info.jobId);
        if (!isAlive(&listed)) finished.push_back({listed.info.jobId, job->account});
    }
    if (!finished.empty()) context_.backend.forget(finished);
}

}  // namespace gridgate
