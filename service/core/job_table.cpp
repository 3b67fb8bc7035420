#include "service/core/job_table.h"

#include "model/error.h"
#include "model/sweep_id.h"
#include "system/log.h"

namespace gridgate {
namespace {

// A sweep has a line of its own in the service's log.
void logEvents(const std::vector<JobWrite>& writes) {
    for (const JobWrite& write : writes) {
        if (write.event.empty()) continue;
        log::write(write.job->isMember() ? LogLevel::debug : LogLevel::info,
                   fmt::format("activity {}: {}", write.job->id, write.event));
    }
}

// A job that is tried again and again gets a line only when its reason changes.
bool isWorthLogging(const Job& before, const Job& after) {
    const bool hasNewReason = before.reason != after.reason && !after.isSweep();
    if (before.awaitsSubmission() && after.awaitsSubmission())
        return hasNewReason || (after.attempted && !before.attempted && !after.isMember());
    const bool notedAnew = after.staging && !after.staging->note.empty() && before.staging->note != after.staging->note;
    return before.subState != after.subState || before.nativeId != after.nativeId || notedAnew ||
           (hasNewReason && after.awaitsSite);
}

}  // namespace

// The sole right to change some jobs or keys, which lasts while the mutex is let go for the disk.
class JobTable::Turn {
public:
    Turn(JobTable& table, std::unique_lock<std::mutex>& lock, Strings names)
        : table_(table), lock_(lock), names_(std::move(names)) {
        const auto isTaken = [&](const std::string& name) { return table.beingWritten_.contains(name); };
        table.turnEnded_.wait(lock, [&] { return std::ranges::none_of(names_, isTaken); });
        table.beingWritten_.insert(names_.begin(), names_.end());
    }

    ~Turn() {
        if (!lock_.owns_lock()) lock_.lock();
        for (const std::string& name : names_) table_.beingWritten_.erase(name);
        table_.turnEnded_.notify_all();
    }

    void commit(const std::vector<JobWrite>& writes, Time now) {
        lock_.unlock();
        table_.store_.saveJobs(writes, now);
        logEvents(writes);
        lock_.lock();
        for (const JobWrite& write : writes) table_.publish(write.job);
        table_.changed_.notify_all();
    }

private:
    JobTable& table_;
    std::unique_lock<std::mutex>& lock_;
    Strings names_;
};

JobTable::JobTable(Store& store, Revisions& revisions, const System& system, const Limits& limits)
    : store_(store), revisions_(revisions), system_(system), queues_(limits) {
    revisions.pass(std::max(store.lastRemoval(), store.removalsKnownAfter()));
    store.forEachJob([&](Job job) {
        lastSequence_ = std::max(lastSequence_, job.sequence);
        revisions.pass(job.revision);
        publish(std::make_shared<const Job>(std::move(job)));
    });
}

JobPtr JobTable::lookUp(const std::string& id) const {
    const auto found = jobs_.find(id);
    return found == jobs_.end() ? nullptr : found->second;
}

void JobTable::index(const JobPtr& job, int sign) {
    queues_.enter(job, sign);
    if (job->isMember()) tallies_[*sweepsToRecount_.insert(sweepOf(job->id)).first].count(*job, sign);
}

void JobTable::publish(const JobPtr& job) {
    JobPtr& entry = jobs_[job->id];
    if (entry) index(entry, -1);
    if (entry) byRevision_.erase(entry->revision);
    byRevision_.emplace_hint(byRevision_.end(), job->revision, job);
    if (!entry && !job->key.empty()) idsByKey_[{job->owner, job->key}] = job->id;
    entry = job;
    index(job, +1);
    ++version_;
}

JobPtr JobTable::add(std::vector<Job> jobs, const StoredDocument& document) {
    const Job& first = jobs.front();
    std::unique_lock lock(mutex_);
    Turn turn(*this, lock, {first.key.empty() ? first.id : join({first.owner, first.key}, "\n")});
    if (const auto earlier = idsByKey_.find({first.owner, first.key}); earlier != idsByKey_.end()) {
        return lookUp(earlier->second);
    }
    // They count while they are being written, so that callers cannot pass the limit together.
    const int64_t room = std::max<int64_t>(first.size, 1);
    queues_.takeRoom(first.owner, room);
    const Revisions::Pending change(revisions_);
    std::vector<JobWrite> writes;
    writes.reserve(jobs.size());
    for (Job& job : jobs) {
        job.sequence = ++lastSequence_;
        job.revision = change.next();
        std::string event = job.isMember() ? "" : summaryOf(job);
        writes.push_back({std::make_shared<const Job>(std::move(job)), std::move(event), &document});
    }
    JobPtr added = writes.front().job;
    ++arrivals_;
    try {
        turn.commit(writes, added->accepted);
    } catch (...) {
        lock.lock();
        queues_.takeRoom(added->owner, -room);
        throw;
    }
    queues_.takeRoom(added->owner, -room);
    return added;
}

std::vector<JobPtr> JobTable::apply(const std::vector<JobChange>& changes) {
    constexpr size_t kMostInACommit = 2000;  // bounds the memory, and how long other writers wait
    std::vector<JobPtr> results;
    for (std::span left(changes); !left.empty();) {
        size_t count = std::min(left.size(), kMostInACommit);
        while (count < left.size() && left[count].id == left[count - 1].id) ++count;
        std::ranges::move(change(left.first(count)), std::back_inserter(results));
        left = left.subspan(count);
    }
    if (std::ranges::any_of(results, [](const JobPtr& job) { return job && job->isMember(); })) recountSweeps();
    return results;
}

void JobTable::recountSweeps() {
    std::vector<JobChange> changes;
    std::unique_lock lock(mutex_);
    for (const std::string& id : std::exchange(sweepsToRecount_, {})) changes.push_back({id, event::Recounted{}});
    lock.unlock();
    try {
        change(changes);
    } catch (const Error&) {  // the members' own changes stand
        lock.lock();
        for (const JobChange& each : changes) sweepsToRecount_.insert(each.id);
    }
}

std::vector<JobPtr> JobTable::change(std::span<const JobChange> changes) {
    Strings ids;
    for (const JobChange& change : changes) ids.push_back(change.id);
    std::unique_lock lock(mutex_);
    Turn turn(*this, lock, ids);

    const Revisions::Pending pending(revisions_);
    const Time now = toTime(system_.now());
    std::unordered_map<std::string, JobPtr> latest;
    std::vector<JobWrite> writes;
    std::vector<JobPtr> results;
    for (const JobChange& change : changes) {
        JobPtr& job = latest.try_emplace(change.id, lookUp(change.id)).first->second;
        if (job && (!change.basis || change.basis == job)) {
            Job next = applied(*job, change.event, now);
            if (next.isSweep() && !next.isEnded()) tallies_[next.id].describe(next);
            if (next != *job) {
                next.revision = pending.next();
                const JobPtr before = std::exchange(job, std::make_shared<const Job>(std::move(next)));
                const bool isSummarised = change.note.empty() && isWorthLogging(*before, *job);
                writes.push_back(
                    {job, isSummarised ? summaryOf(*job) : change.note, nullptr, noticesOfChange(*before, *job)});
            } else if (std::holds_alternative<event::Noted>(change.event)) {
                writes.push_back({job, change.note});
            }
        }
        results.push_back(job);
    }
    if (!writes.empty()) turn.commit(writes, now);
    return results;
}

void JobTable::remove(const std::vector<JobPtr>& ended) {
    Strings ids;
    for (const JobPtr& job : ended) ids.push_back(job->id);
    std::unique_lock lock(mutex_);
    const Turn turn(*this, lock, std::move(ids));
    lock.unlock();

    const Revisions::Pending changes(revisions_);
    std::vector<Removal> removals;
    removals.reserve(ended.size());
    for (const JobPtr& job : ended) removals.push_back({changes.next(), {.activityId = job->id}, job->owner});
    store_.removeJobs(removals, toTime(system_.now()));

    lock.lock();
    for (const JobPtr& job : ended) {
        idsByKey_.erase({job->owner, job->key});
        byRevision_.erase(job->revision);
        tallies_.erase(job->id);
        jobs_.erase(job->id);
    }
    ++version_;
}

JobPtr JobTable::find(const std::string& id) const {
    const std::lock_guard lock(mutex_);
    return lookUp(id);
}

JobPtr JobTable::findByKey(const std::string& owner, const std::string& key) const {
    const std::lock_guard lock(mutex_);
    const auto found = idsByKey_.find({owner, key});
    return found == idsByKey_.end() ? nullptr : lookUp(found->second);
}

std::vector<JobPtr> JobTable::all(const Caller& viewer) const {
    std::vector<JobPtr> jobs;
    std::unique_lock lock(mutex_);
    for (const auto& [id, job] : jobs_) {
        if (viewer.sees(*job)) jobs.push_back(job);
    }
    lock.unlock();
    std::ranges::sort(jobs, {}, &Job::sequence);
    return jobs;
}

size_t JobTable::size() const {
    const std::lock_guard lock(mutex_);
    return jobs_.size();
}

std::vector<JobPtr> JobTable::changedAfter(int64_t revision, size_t most) const {
    std::vector<JobPtr> jobs;
    const std::lock_guard lock(mutex_);
    for (auto at = byRevision_.upper_bound(revision); at != byRevision_.end() && jobs.size() < most; ++at)
        jobs.push_back(at->second);
    return jobs;
}

std::vector<JobPtr> JobTable::followed() const {
    const std::lock_guard lock(mutex_);
    return queues_.followed();
}

std::vector<JobPtr> JobTable::cancelling() const {
    const std::lock_guard lock(mutex_);
    return queues_.cancelling();
}

std::vector<JobPtr> JobTable::nextToStage(int64_t mostOfEach, const JobQueues::Filter& isFree) const {
    const std::lock_guard lock(mutex_);
    return queues_.nextToStage(mostOfEach, isFree);
}

std::vector<JobPtr> JobTable::awaitingFiles(Time acceptedBy) const {
    const std::lock_guard lock(mutex_);
    return queues_.awaitingFiles(acceptedBy);
}

std::string JobTable::whyHeldBack(const Job& job) const {
    if (job.subState != SubState::Accepted || !job.reservation.empty() || job.isSweep()) return "";
    const std::lock_guard lock(mutex_);
    return queues_.lines().whyHeldBack(job);
}

bool JobTable::await(const Strings& ids, bool (*reached)(const Job&), Deadline deadline) const {
    std::unique_lock lock(mutex_);
    return std::ranges::all_of(ids, [&](const std::string& id) {
        return changed_.wait_until(lock, deadline, [&] {
            const JobPtr job = lookUp(id);
            return !job || reached(*job) || waitsEnded_;
        });
    });
}

void JobTable::endWaits() {
    const std::lock_guard lock(mutex_);
    waitsEnded_ = true;
    changed_.notify_all();
}

int64_t JobTable::arrivals() const {
    const std::lock_guard lock(mutex_);
    return arrivals_;
}

uint64_t JobTable::version() const {
    const std::lock_guard lock(mutex_);
    return version_;
}

}  // namespace gridgate
