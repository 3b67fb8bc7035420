#include "service/core/job_table.h"

#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

void logEvents(const std::vector<JobWrite>& writes) {
    for (const JobWrite& write : writes) {
        if (!write.event.empty()) log::info("activity {}: {}", write.job->id, write.event);
    }
}

bool isWorthLogging(const Job& before, const Job& after) {
    const bool deferredAnew = after.subState == SubState::Submitting && before.reason != after.reason;
    return before.subState != after.subState || before.nativeId != after.nativeId || deferredAnew;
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
    : store_(store), revisions_(revisions), system_(system), limits_(limits) {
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

void JobTable::countUnfinished(const std::string& owner, int sign) {
    unfinished_ += sign;
    byOwner_[owner].unfinished += sign;
}

void JobTable::index(const JobPtr& job, int sign) {
    if (job->isEnded()) return;
    const auto enter = [&](std::map<int64_t, JobPtr>& jobs) {
        if (sign > 0) jobs[job->sequence] = job;
        if (sign < 0) jobs.erase(job->sequence);
    };
    countUnfinished(job->owner, sign);
    Owned& owned = byOwner_[job->owner];
    if (!job->nativeId.empty() || job->subState == SubState::Cancelling) {
        enter(followed_);
        owned.followed += sign;
    } else if (job->subState != SubState::Held) {
        enter(job->reservation.empty() ? owned.waiting : waitingInReservations_);
    }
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

void JobTable::checkRoomFor(const std::string& owner) {
    if (unfinished_ >= limits_.maxUnfinished) {
        fail(ErrorKind::NotAccepting, "there are {} unfinished jobs (limits.max_unfinished); try later", unfinished_);
    }
    if (const int64_t own = byOwner_[owner].unfinished; own >= limits_.maxUnfinishedPerUser.value_or(kUnlimited)) {
        fail(ErrorKind::NotAccepting, "you have {} unfinished jobs (limits.max_unfinished_per_user); try later", own);
    }
}

JobPtr JobTable::add(Job job, const std::string& document) {
    std::unique_lock lock(mutex_);
    Turn turn(*this, lock, {job.key.empty() ? job.id : join({job.owner, job.key}, "\n")});
    if (const auto earlier = idsByKey_.find({job.owner, job.key}); earlier != idsByKey_.end()) {
        return lookUp(earlier->second);
    }
    checkRoomFor(job.owner);
    const Revisions::Pending change(revisions_);
    job.sequence = ++lastSequence_;
    job.revision = change.next();
    JobPtr added = std::make_shared<const Job>(std::move(job));

    // It counts while it is being written, so that callers cannot pass the limit together.
    countUnfinished(added->owner, +1);
    try {
        turn.commit({{added, summaryOf(*added), &document}}, added->accepted);
    } catch (...) {
        lock.lock();
        countUnfinished(added->owner, -1);
        throw;
    }
    countUnfinished(added->owner, -1);
    return added;
}

std::vector<JobPtr> JobTable::apply(const std::vector<JobChange>& changes) {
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
            if (next != *job) {
                std::string event = isWorthLogging(*job, next) ? summaryOf(next) : "";
                next.revision = pending.next();
                job = std::make_shared<const Job>(std::move(next));
                writes.push_back({job, std::move(event)});
            }
        }
        results.push_back(job);
    }
    if (!writes.empty()) turn.commit(writes, now);
    return results;
}

void JobTable::remove(const std::vector<JobPtr>& ended) {
    const Revisions::Pending changes(revisions_);
    std::vector<Removal> removals;
    removals.reserve(ended.size());
    for (const JobPtr& job : ended) removals.push_back({changes.next(), {.activityId = job->id}, job->owner});
    store_.removeJobs(removals, toTime(system_.now()));
    const std::lock_guard lock(mutex_);
    for (const JobPtr& job : ended) {
        idsByKey_.erase({job->owner, job->key});
        byRevision_.erase(job->revision);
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

std::vector<JobPtr> JobTable::changedAfter(int64_t revision) const {
    std::vector<JobPtr> jobs;
    const std::lock_guard lock(mutex_);
    for (auto at = byRevision_.upper_bound(revision); at != byRevision_.end(); ++at) jobs.push_back(at->second);
    return jobs;
}

std::vector<JobPtr> JobTable::followed() const {
    std::vector<JobPtr> jobs;
    const std::lock_guard lock(mutex_);
    jobs.reserve(followed_.size());
    for (const auto& [sequence, job] : followed_) jobs.push_back(job);
    return jobs;
}

std::vector<JobPtr> JobTable::nextToSubmit(size_t most, const std::set<std::string>& ownersToSkip) {
    struct Line {
        std::map<int64_t, JobPtr>::const_iterator next;
        int64_t left;
    };
    const std::lock_guard lock(mutex_);
    std::vector<Line> lines;
    auto owner = byOwner_.upper_bound(lastOwnerServed_);
    for (size_t visited = 0; visited < byOwner_.size(); ++visited, ++owner) {
        if (owner == byOwner_.end()) owner = byOwner_.begin();
        const Owned& owned = owner->second;
        const int64_t room = limits_.maxSubmittedPerUser.value_or(kUnlimited) - owned.followed;
        if (ownersToSkip.contains(owner->first)) continue;
        lines.push_back({owned.waiting.begin(), std::min<int64_t>(room, std::ssize(owned.waiting))});
    }
    std::vector<JobPtr> batch;
    for (const auto& [sequence, job] : waitingInReservations_) {
        if (batch.size() == most) break;
        if (!ownersToSkip.contains(job->owner)) batch.push_back(job);
    }
    const int64_t wanted = std::min(static_cast<int64_t>(most), limits_.maxSubmitted - std::ssize(followed_));
    while (!lines.empty()) {
        std::erase_if(lines, [](const Line& line) { return line.left <= 0; });
        for (Line& line : lines) {
            if (std::ssize(batch) >= wanted) return batch;
            batch.push_back(line.next++->second);
            lastOwnerServed_ = batch.back()->owner;
            --line.left;
        }
    }
    return batch;
}

std::string JobTable::whyHeldBack(const Job& job) const {
    if (job.subState != SubState::Accepted || !job.reservation.empty()) return "";
    const std::lock_guard lock(mutex_);
    const char* limit = nullptr;
    if (std::ssize(followed_) >= limits_.maxSubmitted) limit = "max_submitted";
    if (byOwner_.at(job.owner).followed >= limits_.maxSubmittedPerUser.value_or(kUnlimited))
        limit = "max_submitted_per_user";
    return limit == nullptr ? "" : fmt::format("waiting until the scheduler has fewer jobs (limits.{})", limit);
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
    return lastSequence_;
}

uint64_t JobTable::version() const {
    const std::lock_guard lock(mutex_);
    return version_;
}

}  // namespace gridgate
