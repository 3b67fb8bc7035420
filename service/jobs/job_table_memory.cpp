// What JobTable keeps in memory: some jobs whole, and counts of the others.
#include <cassert>

#include "service/jobs/job_walk.h"

namespace gridgate {

// Every dormant job starts on disk, and refill() then brings in the first of each shelf.
JobTable::JobTable(Store& store, const TimeSource& clock, const Settings& settings)
    : store_(store),
      clock_(clock),
      revisions_(clock.now()),
      tombstones_(store, clock),
      shelves_(settings.limits.backlogInMemory),
      queues_(settings) {
    const JobPlace last = store.lastPlace();
    revisions_.pass(store.beginRevisions(
        std::max({revisions_.settled(), last.revision, store.lastRemoval(), store.removalsKnownAfter()})));
    const std::vector<JobPtr> active = JobWalk(*this, {.withDormant = false, .outcomes = std::set<Outcome>()}).rest();
    const std::vector<JobsAlike> dormant = store.countDormant();
    const int64_t size = store.jobCount();

    Lock lock(mutex_);
    for (const JobPtr& job : active) publish({nullptr, job});
    for (const JobsAlike& each : dormant) {
        queues_.count(*each.job, each.count);
        shelves_.put(shelfOf(*each.job), each, 0);
    }
    lastSequence_ = last.sequence;
    size_ = size;
    lock.unlock();
    for (const JobPtr& job : active) {
        if (job->isSweep()) countMembersOnDisk(*job, dormant);
    }
    refill();
}

void JobTable::countMembersOnDisk(const Job& sweep, const std::vector<JobsAlike>& dormant) {
    std::vector<int64_t> shelves;
    for (const std::string& name : namesOf(Outcome{})) shelves.push_back(shelfOf(parseName<Outcome>(name).value()));
    for (const JobsAlike& each : dormant) {
        if (each.job->owner == sweep.owner) shelves.push_back(shelfOf(*each.job));
    }
    const std::vector<JobsAlike> members = store_.countMembers(sweep, shelves);
    const Lock lock(mutex_);
    for (const JobsAlike& each : members) tallies_[sweep.id].count(*each.job, each.count);
    sweepsToRecount_.insert(sweep.id);
}

void JobTable::publish(const JobUpdate& update) {
    const auto& [before, job] = update;
    assert(!before || (before->revision < job->revision && (!before->isEnded() || job->isEnded())));
    ++version_;
    if (!before) ++size_;
    if (job->isEnded()) rememberEnded(job);
    if (before && before->isEnded()) return;

    const bool wasInMemory = before && live_.contains(job->id);
    if (before) {
        count(*before, -1);
        wasInMemory ? enter(before, -1) : shelves_.take(shelfOf(*before));
    }
    count(*job, +1);
    ties_.note(update);
    if (job->isEnded()) {
        tallies_.erase(job->id);
        return;
    }
    // A job that has had its turn keeps its place at the front.
    const int64_t shelf = shelfOf(*job);
    const bool stays = wasInMemory && (job->attempted || shelfOf(*before) == shelf);
    if (shelf == kActiveShelf || stays || !shelves_.isFull(shelf)) return enter(job, +1);
    shelves_.put(shelf, {job}, job->sequence);
}

void JobTable::count(const Job& job, int64_t number) {
    queues_.count(job, number);
    if (job.isMember()) tallies_[*sweepsToRecount_.insert(job.sweepId()).first].count(job, number);
}

void JobTable::enter(const JobPtr& job, int sign) {
    if (sign > 0) live_.emplace(job->id, job);
    if (sign < 0) live_.erase(job->id);
    queues_.enter(job, sign);
    shelves_.countInMemory(shelfOf(*job), *job, sign);
}

void JobTable::rememberEnded(const JobPtr& job) {
    constexpr size_t kMostRemembered = 10'000;
    if (ended_.insert_or_assign(job->id, job).second) endedInOrder_.push_back(job->id);
    if (endedInOrder_.size() <= kMostRemembered) return;
    ended_.erase(endedInOrder_.front());
    endedInOrder_.pop_front();
}

}  // namespace gridgate
