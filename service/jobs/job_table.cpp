#include "service/jobs/job_table.h"

#include <cassert>

#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

// A job that is tried again and again gets a line only when its reason changes.
bool isWorthLogging(const Job& before, const Job& after) {
    const bool hasNewReason = before.reason != after.reason && !after.isSweep();
    if (before.awaitsSubmission() && after.awaitsSubmission())
        return hasNewReason || (after.attempted && !before.attempted && !after.isMember());
    const bool notedAnew = after.staging && !after.staging->note.empty() && before.staging->note != after.staging->note;
    return before.subState != after.subState || before.isBlocked != after.isBlocked ||
           before.nativeId != after.nativeId || notedAnew || (hasNewReason && after.awaitsSite);
}

}  // namespace

// The sole right to change some jobs, or to use an idempotency key. It lasts through the write to the disk.
class JobTable::WriteLease {
public:
    WriteLease(JobTable& table, Strings names) : table_(table), names_(std::move(names)) {
        Lock lock(table_.mutex_);
        while (isAnyTaken()) table_.leaseEnded_.wait(lock);
        table_.leased_.insert(names_.begin(), names_.end());
    }

    ~WriteLease() {
        const Lock lock(table_.mutex_);
        for (const std::string& name : names_) table_.leased_.erase(name);
        table_.leaseEnded_.notify_all();
    }

private:
    bool isAnyTaken() const REQUIRES(table_.mutex_) {
        return std::ranges::any_of(
            names_, [&](const std::string& name) REQUIRES(table_.mutex_) { return table_.leased_.contains(name); });
    }

    JobTable& table_;
    const Strings names_;
};

JobTable::JobTable(Store& store, const TimeSource& clock, const Settings& settings)
    : store_(store), clock_(clock), revisions_(clock.now()), tombstones_(store, clock), queues_(settings) {
    revisions_.pass(std::max(store.lastRemoval(), store.removalsKnownAfter()));
    store.forEachJob([&](Job job) {
        const Lock lock(mutex_);
        lastSequence_ = std::max(lastSequence_, job.sequence);
        revisions_.pass(job.revision);
        publish(std::make_shared<const Job>(std::move(job)));
    });
}

JobPtr JobTable::lookUp(const std::string& id) const {
    const auto found = jobs_.find(id);
    return found == jobs_.end() ? nullptr : found->second;
}

void JobTable::index(const JobPtr& job, int sign) {
    queues_.enter(job, sign);
    if (job->isMember()) tallies_[*sweepsToRecount_.insert(job->sweepId()).first].count(*job, sign);
}

JobUpdate JobTable::publish(const JobPtr& job) {
    const JobPtr before = std::exchange(jobs_[job->id], job);
    if (before) {
        assert(before->revision <= job->revision && (!before->isEnded() || job->isEnded()));
        index(before, -1);
        byRevision_.erase(before->revision);
    } else if (!job->key.empty()) {
        idsByKey_[keyOf(*job)] = job->id;
    }
    byRevision_.emplace_hint(byRevision_.end(), job->revision, job);
    index(job, +1);
    ties_.note({before, job});
    ++version_;
    return {before, job};
}

std::vector<JobUpdate> JobTable::publish(const std::vector<JobWrite>& writes) {
    std::vector<JobUpdate> updates;
    updates.reserve(writes.size());
    for (const JobWrite& write : writes) updates.push_back(publish(write.job));
    return updates;
}

// A sweep has a line of its own in the service's log, so its members' lines are only for debugging.
void JobTable::save(const std::vector<JobWrite>& writes, Time now) {
    store_.saveJobs(writes, now);
    for (const JobWrite& write : writes) {
        if (write.event.empty()) continue;
        log::write(write.job->isMember() ? LogLevel::debug : LogLevel::info,
                   fmt::format("activity {}: {}", write.job->id, write.event));
    }
}

std::vector<JobPtr> JobTable::add(std::vector<Arrival> arrivals) {
    std::vector<JobPtr> added;
    subscribers_.notify(commitNew(arrivals, added));
    return added;
}

std::vector<JobUpdate> JobTable::commitNew(std::vector<Arrival>& arrivals, std::vector<JobPtr>& added) {
    const Job& first = arrivals.at(0).jobs.at(0);
    const std::string owner = first.owner;
    const WriteLease lease(*this, {first.key.empty() ? first.id : join({owner, first.key}, "\n")});
    added = findByKey(owner, first.key);
    if (!added.empty()) return {};

    // They count while they are being written, so that callers cannot pass the limit together.
    int64_t room = 0;
    for (const Arrival& each : arrivals) room += std::max<int64_t>(each.jobs.front().size, 1);
    const Revisions::Pending pending(revisions_);
    Lock lock(mutex_);
    const std::string vo = arrivals.front().jobs.front().vo();
    queues_.takeRoom(owner, vo, room);
    std::vector<JobWrite> writes;
    writes.reserve(room + arrivals.size());
    for (Arrival& arrival : arrivals) {
        assert(std::ssize(arrival.jobs) == arrival.jobs.front().size + 1);
        for (Job& job : arrival.jobs) {
            job.sequence = ++lastSequence_;
            job.revision = pending.next();
            std::string event = job.isMember() ? "" : summaryOf(job);
            writes.push_back({std::make_shared<const Job>(std::move(job)), std::move(event), &arrival.document});
            if (writes.back().job->isMember()) continue;
            writes.back().notes = std::move(arrival.notes);
            added.push_back(writes.back().job);
        }
    }
    ++arrivals_;
    lock.unlock();
    try {
        save(writes, added.front()->accepted);
    } catch (...) {
        const Lock again(mutex_);
        queues_.takeRoom(owner, vo, -room);
        throw;
    }
    lock.lock();
    queues_.takeRoom(owner, vo, -room);
    return publish(writes);
}

std::vector<JobPtr> JobTable::apply(const std::vector<JobChange>& changes) {
    constexpr size_t kMostInACommit = 2000;  // bounds the memory, and how long other writers wait
    std::vector<JobPtr> results;
    for (std::span left(changes); !left.empty();) {
        // Events for one job that stand together stay in one commit.
        size_t count = std::min(left.size(), kMostInACommit);
        while (count < left.size() && left[count].id == left[count - 1].id) ++count;
        subscribers_.notify(commitChanges(left.first(count), results));
        left = left.subspan(count);
    }
    if (std::ranges::any_of(results, [](const JobPtr& job) { return job && job->isMember(); })) recountSweeps();
    return results;
}

// A tally goes only when its sweep does, and no event is applied to a job that has gone.
void JobTable::recountSweeps() {
    std::vector<JobChange> changes;
    Lock lock(mutex_);
    for (const std::string& id : std::exchange(sweepsToRecount_, {})) {
        if (tallies_.contains(id)) changes.push_back({id, event::Recounted{&tallies_.at(id)}});
    }
    lock.unlock();
    try {
        std::vector<JobPtr> results;
        if (!changes.empty()) subscribers_.notify(commitChanges(changes, results));
    } catch (const Error&) {  // the members' own changes stand
        const Lock again(mutex_);
        for (const JobChange& each : changes) sweepsToRecount_.insert(each.id);
    }
}

std::vector<JobUpdate> JobTable::commitChanges(std::span<const JobChange> changes, std::vector<JobPtr>& results) {
    Strings ids;
    for (const JobChange& change : changes) ids.push_back(change.id);
    const WriteLease lease(*this, std::move(ids));
    const Revisions::Pending pending(revisions_);
    const Time now = clock_.time();
    std::unordered_map<std::string, JobPtr> latest;
    std::vector<JobWrite> writes;

    Lock lock(mutex_);
    for (const JobChange& change : changes) {
        JobPtr& job = latest.try_emplace(change.id, lookUp(change.id)).first->second;
        const bool isCurrent = job && (!change.basis || change.basis == job);
        std::optional<Job> next = isCurrent ? applied(*job, change.event, now) : std::nullopt;
        if (next && *next != *job) {
            next->revision = pending.next();
            const JobPtr before = std::exchange(job, std::make_shared<const Job>(std::move(*next)));
            const bool isSummarised = change.note.empty() && isWorthLogging(*before, *job);
            writes.push_back(
                {job, isSummarised ? summaryOf(*job) : change.note, nullptr, noticesOfChange(*before, *job)});
        } else if (next && change.event.is<event::Noted>()) {
            writes.push_back({job, change.note});
        }
        results.push_back(job);
    }
    if (writes.empty()) return {};
    lock.unlock();
    save(writes, now);
    lock.lock();
    return publish(writes);
}

void JobTable::remove(const Strings& ids) {
    subscribers_.notify(commitRemoval(ids));
}

// The members need no lease: they have ended, and so no event changes them any more.
std::vector<JobUpdate> JobTable::commitRemoval(const Strings& ids) {
    const WriteLease lease(*this, ids);
    const Revisions::Pending pending(revisions_);
    const Time now = clock_.time();
    std::vector<JobUpdate> updates;
    std::vector<Tombstone> tombstones;
    Lock lock(mutex_);
    for (const std::string& id : std::set(ids.begin(), ids.end())) {
        const JobPtr job = lookUp(id);
        if (!job) continue;
        assert(job->isEnded() && !job->isMember());
        updates.push_back({job, nullptr});
        for (const std::string& member : job->isSweep() ? partsOf(*job) : Strings())
            updates.push_back({jobs_.at(member), nullptr});
        if (job->attempted || job->isSweep()) tombstones.push_back({id, job->account, now});
    }
    lock.unlock();
    if (updates.empty()) return {};

    std::vector<Removal> removals;
    removals.reserve(updates.size());
    for (const auto& [job, none] : updates)
        removals.push_back({pending.next(), {.activityId = job->id}, job->owner, job->outcome});
    store_.removeJobs(removals, tombstones, now);
    tombstones_.add(tombstones);

    lock.lock();
    for (const auto& [job, none] : updates) {
        idsByKey_.erase(keyOf(*job));
        byRevision_.erase(job->revision);
        tallies_.erase(job->id);
        ties_.note({job, nullptr});
        jobs_.erase(job->id);
    }
    ++version_;
    return updates;
}

JobPtr JobTable::find(const std::string& id) const {
    const Lock lock(mutex_);
    return lookUp(id);
}

JobPtr JobTable::findFor(const Caller& viewer, const std::string& id) const {
    JobPtr job = find(id);
    return job && viewer.sees(*job) ? job : nullptr;
}

bool JobTable::isSeenBy(const Caller& viewer, const JobInfo& job) const {
    return job.activityId.empty() ? viewer.seesOutside(job) : findFor(viewer, job.activityId) != nullptr;
}

std::vector<JobPtr> JobTable::findByKey(const std::string& owner, const std::string& key) const {
    std::vector<JobPtr> jobs;
    const Lock lock(mutex_);
    const auto end = idsByKey_.upper_bound({owner, key, INT64_MAX});
    for (auto at = idsByKey_.lower_bound({owner, key, 0}); at != end; ++at) jobs.push_back(lookUp(at->second));
    return jobs;
}

std::vector<JobPtr> JobTable::all(const Caller& viewer) const {
    std::vector<JobPtr> jobs;
    Lock lock(mutex_);
    for (const auto& [id, job] : jobs_) {
        if (viewer.sees(*job)) jobs.push_back(job);
    }
    lock.unlock();
    std::ranges::sort(jobs, {}, &Job::sequence);
    return jobs;
}

size_t JobTable::size() const {
    const Lock lock(mutex_);
    return jobs_.size();
}

std::vector<JobPtr> JobTable::changedAfter(int64_t revision, size_t most) const {
    std::vector<JobPtr> jobs;
    const Lock lock(mutex_);
    for (auto at = byRevision_.upper_bound(revision); at != byRevision_.end() && jobs.size() < most; ++at)
        jobs.push_back(at->second);
    return jobs;
}

std::vector<JobPtr> JobTable::followed() const {
    const Lock lock(mutex_);
    return queues_.followed();
}

std::vector<JobPtr> JobTable::cancelling() const {
    const Lock lock(mutex_);
    return queues_.cancelling();
}

std::vector<JobPtr> JobTable::nextToStage(int64_t mostOfEach, const JobQueues::Filter& isFree) const {
    const Lock lock(mutex_);
    return queues_.nextToStage(mostOfEach, isFree);
}

std::vector<JobPtr> JobTable::awaitingFiles(Time acceptedBy) const {
    const Lock lock(mutex_);
    return queues_.awaitingFiles(acceptedBy);
}

bool JobTable::isNeeded(const std::string& id) const {
    const Lock lock(mutex_);
    return ties_.isNeeded(id);
}

JobPtr JobTable::findRerunOf(const std::string& id) const {
    const Lock lock(mutex_);
    return lookUp(ties_.latestRerunOf(id));
}

std::vector<JobPtr> JobTable::runsOf(const std::string& first) const {
    std::vector<JobPtr> runs;
    const Lock lock(mutex_);
    if (JobPtr job = lookUp(first)) runs.push_back(std::move(job));
    for (const std::string& id : ties_.runsAfter(first)) runs.push_back(lookUp(id));
    return runs;
}

bool JobTable::usesDelegation(const std::string& name) const {
    const Lock lock(mutex_);
    return ties_.usesDelegation(name);
}

std::optional<std::string> JobTable::whyHeldBack(const Job& job) const {
    if (job.isBlocked) return whyBlocked(job, [this](const std::string& id) { return find(id); });
    if (job.subState != SubState::Accepted || !job.reservation.empty() || job.isSweep()) return std::nullopt;
    const Lock lock(mutex_);
    return queues_.lines().whyHeldBack(job);
}

int64_t JobTable::arrivals() const {
    const Lock lock(mutex_);
    return arrivals_;
}

uint64_t JobTable::version() const {
    const Lock lock(mutex_);
    return version_;
}

}  // namespace gridgate
