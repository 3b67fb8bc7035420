// The half of JobTable that changes jobs.
#include "service/jobs/job_table.h"

#include <cassert>

#include "model/batches.h"
#include "model/error.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr size_t kMostInACommit = 500;  // bounds how long other writers wait

// A job that is tried again and again gets a line only when its reason changes.
bool isWorthLogging(const Job& before, const Job& after) {
    const bool hasNewReason = before.reason != after.reason && !after.isSweep();
    if (before.awaitsSubmission() && after.awaitsSubmission())
        return hasNewReason || (after.attempted && !before.attempted && !after.isMember());
    const bool notedAnew = after.staging && !after.staging->note.empty() && before.staging->note != after.staging->note;
    return before.subState != after.subState || before.isBlocked != after.isBlocked ||
           before.nativeId != after.nativeId || notedAnew || (hasNewReason && after.awaitsSite);
}

// A sweep has a line of its own in the service's log, so its members' lines are only for debugging.
void logAll(const std::vector<JobWrite>& writes) {
    for (const JobWrite& write : writes) {
        if (write.event.empty()) continue;
        if (write.job->isMember()) log::debug("activity {}: {}", write.job->id, write.event);
        if (!write.job->isMember()) log::info("activity {}: {}", write.job->id, write.event);
    }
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

std::vector<JobPtr> JobTable::add(std::vector<Arrival> arrivals) {
    std::vector<JobPtr> added;
    subscribers_.notify(commitNew(arrivals, added));
    return added;
}

std::vector<JobUpdate> JobTable::commitNew(std::vector<Arrival>& arrivals, std::vector<JobPtr>& added) {
    const Job& first = arrivals.at(0).jobs.at(0);
    const std::string owner = first.owner;
    const std::string vo = first.vo();
    const WriteLease lease(*this, {first.key.empty() ? first.id : join({owner, first.key}, "\n")});
    added = findByKey(owner, first.key);
    if (!added.empty()) return {};

    int64_t room = 0;
    int64_t records = 0;
    for (const Arrival& each : arrivals) {
        assert(std::ssize(each.jobs) == each.jobs.front().size + 1);
        room += std::max<int64_t>(each.jobs.front().size, 1);
        records += std::ssize(each.jobs);
    }
    const Revisions::Pending pending(revisions_);
    Lock lock(mutex_);
    // They count while they are being written, so that callers cannot pass the limit together.
    queues_.takeRoom(owner, vo, room);
    const int64_t firstSequence = lastSequence_ + 1;
    arriving_[firstSequence] = lastSequence_ += records;
    lock.unlock();

    std::vector<JobWrite> writes;
    std::vector<JobUpdate> updates;
    try {
        writes.reserve(records);
        updates.reserve(records);
        for (Arrival& arrival : arrivals) {
            for (Job& job : arrival.jobs) {
                job.sequence = firstSequence + std::ssize(writes);
                job.revision = pending.next();
                std::string event = job.isMember() ? "" : summaryOf(job);
                writes.push_back({std::make_shared<const Job>(std::move(job)), std::move(event), &arrival.document});
                updates.push_back({nullptr, writes.back().job});
                if (writes.back().job->isMember()) continue;
                writes.back().notes = std::move(arrival.notes);
                added.push_back(writes.back().job);
            }
        }
        store_.addJobs(writes, added.front()->accepted);
    } catch (...) {
        lock.lock();
        queues_.takeRoom(owner, vo, -room);
        lock.unlock();
        store_.dropArrival(firstSequence);  // if this fails too, what was written stays hidden until a restart
        lock.lock();
        arriving_.erase(firstSequence);
        throw;
    }
    logAll(writes);
    lock.lock();
    queues_.takeRoom(owner, vo, -room);
    for (const JobUpdate& update : updates) publish(update);
    arriving_.erase(firstSequence);
    return updates;
}

std::vector<JobPtr> JobTable::apply(const std::vector<JobChange>& changes) {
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

// A tally goes only when its sweep has ended, and the event does not fit such a sweep.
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
    const WriteLease lease(*this, ids);
    const std::vector<JobPtr> found = jobsNamed(ids);
    const Revisions::Pending pending(revisions_);
    const Time now = clock_.time();
    std::unordered_map<std::string_view, JobPtr> latest;
    std::vector<JobWrite> writes;
    std::vector<JobUpdate> updates;

    for (size_t i = 0; i < changes.size(); ++i) {
        const JobChange& change = changes[i];
        JobPtr& job = latest.try_emplace(change.id, found[i]).first->second;
        std::optional<Job> next;
        if (job && (!change.basis || change.basis->revision == job->revision)) {
            const Lock lock(mutex_);  // a sweep's event reads its tally
            next = applied(*job, change.event, now);
        }
        if (next && *next != *job) {
            next->revision = pending.next();
            const JobPtr before = std::exchange(job, std::make_shared<const Job>(std::move(*next)));
            const bool isSummarised = change.note.empty() && isWorthLogging(*before, *job);
            writes.push_back(
                {job, isSummarised ? summaryOf(*job) : change.note, nullptr, noticesOfChange(*before, *job)});
            updates.push_back({before, job});
        } else if (next && change.event.is<event::Noted>()) {
            writes.push_back({job, change.note});
        }
        results.push_back(job);
    }
    if (writes.empty()) return {};
    store_.saveJobs(writes, now);
    logAll(writes);
    const Lock lock(mutex_);
    for (const JobUpdate& update : updates) publish(update);
    return updates;
}

// A sweep goes after its members, so that a removal which is cut short is taken up again.
void JobTable::remove(const Strings& ids) {
    Strings all;
    for (const std::string& id : std::set(ids.begin(), ids.end())) {
        const JobPtr job = find(id);
        if (job && job->isSweep()) std::ranges::move(partsOf(*job), std::back_inserter(all));
        if (job) all.push_back(id);
    }
    inBatches(all, kMostInACommit, [&](const Strings& some) { subscribers_.notify(commitRemoval(some)); });
}

std::vector<JobUpdate> JobTable::commitRemoval(const Strings& ids) {
    const WriteLease lease(*this, ids);
    const Revisions::Pending pending(revisions_);
    const Time now = clock_.time();
    std::vector<JobUpdate> updates;
    std::vector<Removal> removals;
    std::vector<Tombstone> tombstones;
    for (const JobPtr& job : jobsNamed(ids)) {
        if (!job) continue;
        assert(job->isEnded());
        updates.push_back({job, nullptr});
        removals.push_back({pending.next(), {.activityId = job->id}, job->owner, job->outcome});
        if ((job->attempted || job->isSweep()) && (tombstones.empty() || tombstones.back().id != job->wholeId()))
            tombstones.push_back({job->wholeId(), job->account, now});
    }
    if (updates.empty()) return {};
    store_.removeJobs(removals, tombstones, now);
    tombstones_.add(tombstones);

    const Lock lock(mutex_);
    for (const auto& [job, none] : updates) ended_.erase(job->id);
    size_ -= std::ssize(updates);
    ++version_;
    return updates;
}

void JobTable::refill() {
    Lock lock(mutex_);
    while (const std::optional<Shelves::Refill> next = shelves_.beginRefill()) {
        lock.unlock();
        int64_t reached = next->from;
        try {
            bringIn(*next, reached);
        } catch (...) {
            lock.lock();
            shelves_.endRefill(next->shelf, reached);
            throw;
        }
        lock.lock();
        shelves_.endRefill(next->shelf, reached);
    }
}

// The jobs are read under a lease, so that none changes before it is in memory. Those that are still arriving are
// passed over: they mark their place on the shelf when they are published.
void JobTable::bringIn(const Shelves::Refill& refill, int64_t& reached) {
    const std::map<int64_t, std::string> found = store_.idsOnShelf(refill.shelf, refill.from, refill.most);
    Strings ids;
    std::vector<JobPlace> places;
    Lock lock(mutex_);
    for (const auto& [sequence, id] : found) {
        if (isArriving(sequence)) continue;
        ids.push_back(id);
        places.push_back({sequence});
    }
    lock.unlock();

    const WriteLease lease(*this, std::move(ids));
    const std::vector<JobPtr> jobs = jobsAt(places);
    const Lock again(mutex_);
    for (const JobPtr& job : jobs) {
        if (!job || shelfOf(*job) != refill.shelf || live_.contains(job->id)) continue;
        enter(job, +1);
        shelves_.take(refill.shelf);
    }
    reached = found.empty() ? INT64_MAX : found.rbegin()->first + 1;
}

}  // namespace gridgate
