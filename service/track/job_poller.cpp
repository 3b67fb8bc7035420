#include "service/track/job_poller.h"

#include <utility>

#include "service/cluster/checked_control.h"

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

JobPoller::JobPoller(const TimeSource& clock, JobTable& jobs, Cluster& cluster, JobFolders& folders,
                     Canceller& canceller, Concluder& concluder, OutsideJobs& outside)
    : clock_(clock),
      jobs_(jobs),
      cluster_(cluster),
      folders_(folders),
      canceller_(canceller),
      concluder_(concluder),
      outside_(outside) {
    cluster.pollJobsWith([this] { step(); });
    const auto pollSoon = [this](const auto&) { cluster_.pollJobsSoon(); };
    jobs.subscribe(JobTopic::AwaitsCancel, pollSoon);
    // The local backend keeps an ended job until a poll tells it to forget the job.
    if (cluster.capabilities().isEmbedded) jobs.subscribe(JobTopic::LeftScheduler, pollSoon);
}

void JobPoller::step() {
    // Before the poll, or a job that is submitted meanwhile would seem to have vanished.
    const std::vector<JobPtr> followed = jobs_.followed();
    const Asked asked(clock_);
    Result<Backend::Jobs> listing = cluster_.backend().poll();
    if (!listing.done()) {
        return cluster_.cache().publish(&Snapshot::jobs, "jobs", asked, Result<ListedJobs>(Status(listing)));
    }
    dropRepeats(cluster_.backend(), listing.value);
    std::vector<JobPtr> activities;
    activities.reserve(listing.value.size());
    for (const SchedulerJob& listed : listing.value) activities.push_back(activityOf(listed));
    publish(listing.value, activities, asked);

    std::unordered_multimap<std::string_view, const SchedulerJob*> aliveByTag;
    std::map<std::string, JobStatus> statuses;
    for (const SchedulerJob& listed : listing.value) {
        if (!isAlive(&listed)) continue;
        if (!listed.tag.empty()) aliveByTag.emplace(listed.tag, &listed);
        if (listed.phase != Phase::Queued) statuses[listed.info.jobId] = listed.info.jobStatus;
    }
    if (std::exchange(lastStatuses_, statuses) != statuses) cluster_.pollClusterSoon();

    const ListingIndex index(cluster_.backend(), listing.value);
    std::vector<JobChange> changes;
    std::vector<SchedulerReport> inDoubt;
    for (const JobPtr& job : followed) {
        const SchedulerJob* listed = index.find(*job);
        Strings twins;
        for (auto [at, end] = aliveByTag.equal_range(job->id); at != end; ++at) {
            if (at->second != listed) twins.push_back(at->second->info.jobId);
        }
        if (isAlive(listed) && twins.empty()) {
            changes.push_back({job->id, event::Observed{*listed}, job});
            if (listed->info.cause == Cause::SiteFault) folders_.suspect(job->account);
        } else {
            inDoubt.push_back({job, listed != nullptr ? std::optional(*listed) : std::nullopt, std::move(twins)});
        }
    }
    concluder_.lookInto(std::move(inDoubt));
    jobs_.apply(changes);
    tidyEnded(listing.value, activities);
}

// The activity that a listed job's tag names. One that has been removed is made up from its tombstone.
JobPtr JobPoller::activityOf(const SchedulerJob& listed) const {
    if (listed.tag.empty()) return nullptr;
    if (JobPtr job = jobs_.find(listed.tag)) return job;
    const std::optional<std::string> account = jobs_.tombstones().accountOf(listed.tag);
    if (!account) return nullptr;
    auto removed = std::make_shared<Job>();
    removed->id = listed.tag;
    removed->account = *account;
    removed->subState = SubState::Ended;
    return removed;
}

// Sorts the listing into our jobs and the others, and puts it in the cache. A job that has the tag of one of ours, but
// another owner, has only copied the tag. The tag is cleared in `listing`, so that the job is not taken for a twin.
void JobPoller::publish(Backend::Jobs& listing, const std::vector<JobPtr>& activities, const Asked& asked) {
    ListedJobs sorted;
    for (size_t i = 0; i < listing.size(); ++i) {
        SchedulerJob& listed = listing[i];
        const JobPtr& job = activities[i];
        if (job && !job->isSweep() && listed.isActivity(job->id, job->account)) {
            if (isAlive(&listed) || !sorted.ours.contains(job->id)) sorted.ours[job->id] = listed.info;
            if (!isAlive(&listed)) ++sorted.ourEnded;
        } else {
            sorted.others.push_back({listed.info, listed.phase});
            if (job) listed.tag.clear();
        }
    }
    concluder_.addHiddenJobs(sorted.ours);
    const Revisions::Pending changes(jobs_.revisions());
    outside_.track(sorted.others, changes);
    cluster_.cache().publish(&Snapshot::jobs, "jobs", asked, Result(std::move(sorted)));
}

// What the scheduler still has of activities that have ended is either history, or a submission that landed late.
void JobPoller::tidyEnded(const Backend::Jobs& listing, const std::vector<JobPtr>& activities) {
    std::vector<JobHandle> finished;
    Strings stillListed;
    for (size_t i = 0; i < listing.size(); ++i) {
        const SchedulerJob& listed = listing[i];
        const JobPtr& job = activities[i];
        if (!job || listed.tag.empty() || !job->isPastScheduler()) continue;
        stillListed.push_back(job->id);
        if (isAlive(&listed)) canceller_.cancelCopy(*job, listed.info.jobId);
        if (!isAlive(&listed)) finished.push_back({listed.info.jobId, job->account});
    }
    if (!finished.empty()) cluster_.backend().forget(finished);
    jobs_.tombstones().dropUnlisted(stillListed);
}

}  // namespace gridgate
