#include "service/jobs/job_waits.h"

#include <future>

namespace gridgate {

JobWaits::Wait::Wait(JobWaits& waits, Strings ids, Condition condition, std::function<void()> onOver)
    : waits_(waits), ids_(std::move(ids)), condition_(condition), onOver_(std::move(onOver)) {
    const Lock lock(waits.mutex_);
    waits.advance(*this);
}

JobWaits::Wait::~Wait() {
    const Lock lock(waits_.mutex_);
    if (isOver_) return;
    const auto others = waits_.byJob_.find(ids_[next_]);
    if (others == waits_.byJob_.end()) return;
    others->second.erase(this);
    if (others->second.empty()) waits_.byJob_.erase(others);
}

JobWaits::JobWaits(JobTable& jobs) : jobs_(jobs) {
    for (const JobTopic topic : {JobTopic::ChangedState, JobTopic::Removed})
        jobs.subscribe(topic, [this](const std::vector<JobPtr>& changed) { noteChanges(changed); });
}

// Files the wait under the first job that is not there yet, or ends it.
void JobWaits::advance(Wait& wait) {
    for (; wait.next_ < wait.ids_.size() && !haveEnded_; ++wait.next_) {
        JobPtr job;
        try {
            job = jobs_.find(wait.ids_[wait.next_]);
        } catch (const Error&) {
            break;  // the caller meets the store's failure when it reads the job
        }
        if (!job || wait.condition_(*job)) continue;
        byJob_[job->id].insert(&wait);
        return;
    }
    wait.isOver_ = true;
    wait.onOver_();
}

void JobWaits::noteChanges(const std::vector<JobPtr>& changed) {
    const Lock lock(mutex_);
    for (const JobPtr& job : changed) {
        const auto waiting = byJob_.extract(job->id);
        if (!waiting) continue;
        for (Wait* wait : waiting.mapped()) advance(*wait);
    }
}

void JobWaits::await(const Strings& ids, Condition condition, Milliseconds longest) {
    std::promise<void> over;
    const std::future<void> whenOver = over.get_future();
    const Wait wait(*this, ids, condition, [&] { over.set_value(); });
    whenOver.wait_for(longest);
}

void JobWaits::endAll() {
    const Lock lock(mutex_);
    haveEnded_ = true;
    for (const auto& [id, waiting] : std::exchange(byJob_, {})) {
        for (Wait* wait : waiting) advance(*wait);
    }
}

}  // namespace gridgate
