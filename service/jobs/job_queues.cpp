#include "service/jobs/job_queues.h"

#include <cassert>

#include "model/error.h"

namespace gridgate {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

}  // namespace

JobsInOrder* JobQueues::queueFor(const Job& job, Owned& owned) {
    if (job.subState == SubState::AwaitingFiles) return &awaitingFiles_;
    if (job.movesFiles()) return &owned.transferring;
    if (job.subState == SubState::StagingOut) return &owned.tidying;
    if (!job.nativeId.empty() || job.subState == SubState::Cancelling) return &followed_;
    return nullptr;
}

void JobQueues::enter(const JobPtr& job, int sign) {
    if (job->isEnded() || job->isSweep()) return;
    Owned& owned = byOwner_[job->owner];
    unfinished_ += sign;
    owned.unfinished += sign;
    assert(unfinished_ >= 0 && owned.unfinished >= 0);
    JobsInOrder* queue = queueFor(*job, owned);
    if (queue == &followed_) lines_.enterSubmitted(*job, sign);
    if (queue == nullptr && job->awaitsSubmission()) lines_.enterWaiting(job, sign);
    for (JobsInOrder* each : {queue, job->subState == SubState::Cancelling ? &cancelling_ : nullptr}) {
        if (each != nullptr && sign > 0) each->emplace_hint(each->end(), job->sequence, job);
        if (each != nullptr && sign < 0) each->erase(job->sequence);
    }
}

void JobQueues::takeRoom(const std::string& owner, int64_t jobs) {
    int64_t& own = byOwner_[owner].unfinished;
    const std::string sweep = jobs > 1 ? fmt::format(", and no room for {} more", jobs) : "";
    if (jobs > 0 && unfinished_ + jobs > limits_.maxUnfinished) {
        fail(ErrorKind::LimitReached, "there are {} unfinished jobs{} (limits.max_unfinished); try later", unfinished_,
             sweep);
    }
    if (jobs > 0 && own + jobs > limits_.maxUnfinishedPerUser.value_or(kUnlimited)) {
        fail(ErrorKind::LimitReached, "you have {} unfinished jobs{} (limits.max_unfinished_per_user); try later", own,
             sweep);
    }
    unfinished_ += jobs;
    own += jobs;
}

std::vector<JobPtr> JobQueues::followed() const {
    return jobsIn(followed_);
}

std::vector<JobPtr> JobQueues::cancelling() const {
    return jobsIn(cancelling_);
}

std::vector<JobPtr> JobQueues::nextToStage(int64_t mostOfEach, const Filter& isFree) const {
    std::vector<JobPtr> jobs;
    for (const auto& [owner, owned] : byOwner_) {
        for (const JobsInOrder* queue : {&owned.transferring, &owned.tidying}) {
            int64_t left = mostOfEach;
            for (auto at = queue->begin(); at != queue->end() && left > 0; ++at) {
                if (!isFree(*at->second)) continue;
                jobs.push_back(at->second);
                --left;
            }
        }
    }
    return jobs;
}

std::vector<JobPtr> JobQueues::awaitingFiles(Time acceptedBy) const {
    std::vector<JobPtr> jobs;
    for (auto at = awaitingFiles_.begin(); at != awaitingFiles_.end() && at->second->accepted <= acceptedBy; ++at)
        jobs.push_back(at->second);
    return jobs;
}

}  // namespace gridgate
