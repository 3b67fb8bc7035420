// The half of JobTable that only reads.
#include "service/jobs/job_walk.h"

namespace gridgate {
namespace {

bool isInRanges(int64_t number, const std::map<int64_t, int64_t>& lastByFirst) {
    const auto after = lastByFirst.upper_bound(number);
    return after != lastByFirst.begin() && std::prev(after)->second >= number;
}

}  // namespace

JobPtr JobTable::inMemory(const std::string& id) const {
    for (const auto* jobs : {&live_, &ended_}) {
        if (const auto found = jobs->find(id); found != jobs->end()) return found->second;
    }
    return nullptr;
}

bool JobTable::isArriving(int64_t sequence) const {
    return isInRanges(sequence, arriving_);
}

std::vector<JobPtr> JobTable::jobsNamed(const Strings& ids) const {
    std::vector<JobPtr> jobs;
    jobs.reserve(ids.size());
    Strings missing;
    Lock lock(mutex_);
    for (const std::string& id : ids) {
        if (!jobs.emplace_back(inMemory(id))) missing.push_back(id);
    }
    if (missing.empty()) return jobs;
    lock.unlock();

    const std::vector<JobPtr> stored = store_.jobsNamed(missing);
    auto next = stored.begin();
    lock.lock();
    for (JobPtr& job : jobs) {
        if (job) continue;
        if (*next && !isArriving((*next)->sequence)) job = *next;
        ++next;
    }
    return jobs;
}

std::vector<JobPtr> JobTable::jobsAt(std::span<const JobPlace> places) const {
    std::vector<JobPtr> jobs = store_.jobsAt(places, [this](const std::string& id, int64_t revision) {
        const JobPtr job = findInMemory(id);
        return job && job->revision == revision ? job : nullptr;
    });
    const Lock lock(mutex_);
    for (JobPtr& job : jobs) {
        if (job && isArriving(job->sequence)) job.reset();
    }
    return jobs;
}

JobPtr JobTable::findInMemory(const std::string& id) const {
    const Lock lock(mutex_);
    return inMemory(id);
}

JobPtr JobTable::find(const std::string& id) const {
    const JobPtr job = findInMemory(id);
    return job || id.empty() ? job : jobsNamed({id}).front();
}

JobPtr JobTable::findFor(const Caller& viewer, const std::string& id) const {
    JobPtr job = find(id);
    return job && viewer.sees(*job) ? job : nullptr;
}

bool JobTable::isSeenBy(const Caller& viewer, const JobInfo& job) const {
    return job.activityId.empty() ? viewer.seesOutside(job) : findFor(viewer, job.activityId) != nullptr;
}

// Only arrivals that were complete before the store was read count, since the read may have seen a part of any other.
std::vector<JobPtr> JobTable::findByKey(const std::string& owner, const std::string& key) const {
    if (key.empty()) return {};
    Lock lock(mutex_);
    const std::map<int64_t, int64_t> arriving = arriving_;
    const int64_t last = lastSequence_;
    lock.unlock();
    std::vector<JobPlace> places = store_.jobsWithKey(owner, key);
    std::erase_if(places,
                  [&](const JobPlace& place) { return place.sequence > last || isInRanges(place.sequence, arriving); });
    std::vector<JobPtr> jobs = jobsAt(places);
    std::erase(jobs, nullptr);
    return jobs;
}

std::vector<JobsAlike> JobTable::unfinished() const {
    std::vector<JobsAlike> jobs;
    Lock lock(mutex_);
    jobs.reserve(live_.size());
    for (const auto& [id, job] : live_) jobs.push_back({job});
    std::map<int64_t, JobsAlike> onDisk = shelves_.onDisk();
    lock.unlock();

    std::ranges::sort(jobs, {}, [](const JobsAlike& each) { return each.job->sequence; });
    for (auto each = jobs.rbegin(); each != jobs.rend() && !onDisk.empty(); ++each) {
        if (const auto rest = onDisk.extract(shelfOf(*each->job))) each->count += rest.mapped().count;
    }
    for (const auto& [shelf, rest] : onDisk) jobs.push_back(rest);
    return jobs;
}

std::vector<JobPtr> JobTable::remembered(bool needsAll) const {
    std::vector<JobPtr> jobs;
    Lock lock(mutex_);
    for (const auto* some : {&live_, &ended_}) {
        for (const auto& [id, job] : *some) jobs.push_back(job);
    }
    if (!shelves_.onDisk().empty() || (needsAll && std::ssize(jobs) < size_))
        fail(ErrorKind::Unavailable,
             "this gateway has lost its database, and has only some of the jobs in memory; try again, or ask another "
             "gateway");
    lock.unlock();
    std::ranges::sort(jobs, {}, &Job::sequence);
    return jobs;
}

size_t JobTable::size() const {
    const Lock lock(mutex_);
    return size_;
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
    const std::vector<JobPtr> reruns = JobWalk(*this, {.rerunOf = id}).rest();
    return reruns.empty() ? nullptr : reruns.back();
}

std::vector<JobPtr> JobTable::runsOf(const std::string& first) const {
    if (first.empty()) return {};
    std::vector<JobPtr> runs = JobWalk(*this, {.firstRun = first}).rest();
    if (JobPtr job = find(first)) runs.insert(runs.begin(), std::move(job));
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

uint64_t JobTable::version() const {
    const Lock lock(mutex_);
    return version_;
}

}  // namespace gridgate
