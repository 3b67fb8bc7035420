#include "service/track/outside_jobs.h"

#include "model/error.h"

namespace gridgate {
namespace {

// These move with every poll, and would make each running job a change.
JobInfo withoutDrift(JobInfo job) {
    job.estStartTime = job.estEndTime = std::nullopt;
    job.memUsage.reset();
    job.cpuTime.reset();
    return job;
}

}  // namespace

OutsideJobs::OutsideJobs(const TimeSource& clock, Store& store, const Cluster& cluster)
    : clock_(clock), store_(store), cluster_(cluster) {
    for (const Removal& stored : store_.loadOutsideJobs()) known_[stored.job.jobId] = {stored, true};
}

void OutsideJobs::track(std::vector<OutsideJob>& jobs, const Revisions::Pending& changes) {
    const std::shared_ptr<const ListedJobs> previous = cluster_.snapshot()->jobs.value;
    std::unordered_map<std::string_view, const OutsideJob*> before;
    for (const OutsideJob& job : previous->others) before[job.info.jobId] = &job;

    const Time now = clock_.time();
    for (auto& [id, known] : known_) known.listed = false;
    for (OutsideJob& job : jobs) {
        const OutsideJob* earlier = before[job.info.jobId];
        const bool unchanged = earlier != nullptr && withoutDrift(earlier->info) == withoutDrift(job.info);
        job.revision = unchanged ? earlier->revision : changes.next();
        job.since = earlier != nullptr && earlier->info.nativeState == job.info.nativeState ? earlier->since : now;
        Known& known = known_[job.info.jobId];
        known.removal = {.job = {.jobId = job.info.jobId}, .owner = job.info.ownerName};
        known.listed = true;
    }
    try {
        storeComingsAndGoings(changes);
    } catch (const Error& error) {  // the next poll tries again, and the list must not wait for the store
        log::debug("cannot store which jobs the scheduler has: {}", error.what());
    }
}

void OutsideJobs::storeComingsAndGoings(const Revisions::Pending& changes) {
    std::vector<Removal> come;
    std::vector<Removal> gone;
    for (const auto& [id, known] : known_) {
        if (known.listed && !known.stored) come.push_back(known.removal);
        if (!known.listed) gone.emplace_back(known.removal).revision = changes.next();
    }
    if (come.empty() && gone.empty()) return;
    store_.saveOutsideJobs(come, gone, clock_.time());
    for (const Removal& each : come) known_.at(each.job.jobId).stored = true;
    for (const Removal& each : gone) known_.erase(each.job.jobId);
}

}  // namespace gridgate
