#include "service/jobs/job_walk.h"

namespace gridgate {
namespace {

constexpr int64_t kMostPlaces = 131'072;
constexpr size_t kMostJobs = 512;

}  // namespace

// Pages are read in the order of change, and may be short. So that walk starts with small steps.
JobWalk::JobWalk(const JobTable& jobs, JobSearch search, JobOrder order, int64_t after)
    : table_(jobs),
      search_(std::move(search)),
      order_(order),
      after_(after),
      placesAtOnce_(order == JobOrder::Change ? 128 : kMostPlaces) {}

JobWalk JobWalk::inMemory(const JobTable& jobs, const Caller& viewer, bool needsAll) {
    JobWalk walk(jobs, {});
    walk.hasLastPlaces_ = true;
    for (const JobPtr& job : jobs.remembered(needsAll)) {
        if (viewer.sees(*job)) walk.jobs_.push_back(job);
    }
    return walk;
}

int64_t JobWalk::count(const JobTable& jobs, const JobSearch& search, int64_t most) {
    return std::ssize(jobs.store_.search(search, JobOrder::Change, 0, most));
}

bool JobWalk::readMore() {
    if (nextPlace_ == places_.size()) {
        if (hasLastPlaces_) return false;
        places_ = table_.store_.search(search_, order_, after_, placesAtOnce_);
        nextPlace_ = 0;
        hasLastPlaces_ = std::ssize(places_) < placesAtOnce_;
        placesAtOnce_ = std::min(8 * placesAtOnce_, kMostPlaces);
        if (places_.empty()) return false;
        after_ = order_ == JobOrder::Change ? places_.back().revision : places_.back().sequence;
    }
    const std::span some = std::span(places_).subspan(nextPlace_, std::min(jobsAtOnce_, places_.size() - nextPlace_));
    const std::vector<JobPtr> jobs = table_.jobsAt(some);
    for (size_t i = 0; i < some.size(); ++i) {
        if (jobs[i] && (order_ != JobOrder::Change || jobs[i]->revision == some[i].revision)) jobs_.push_back(jobs[i]);
    }
    nextPlace_ += some.size();
    jobsAtOnce_ = std::min(2 * jobsAtOnce_, kMostJobs);
    return true;
}

JobPtr JobWalk::next() {
    while (jobs_.empty()) {
        if (!readMore()) return nullptr;
    }
    JobPtr job = std::move(jobs_.front());
    jobs_.pop_front();
    return job;
}

std::vector<JobPtr> JobWalk::rest() {
    std::vector<JobPtr> all;
    while (JobPtr job = next()) all.push_back(std::move(job));
    return all;
}

}  // namespace gridgate
