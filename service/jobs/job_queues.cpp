#include "service/jobs/job_queues.h"

#include <cassert>

#include "model/error.h"

namespace gridgate {

JobsInOrder* JobQueues::queueFor(const Job& job, Owned& owned) {
    if (job.subState == SubState::AwaitingFiles) return &awaitingFiles_;
    if (job.movesFiles()) return &owned.transferring;
    if (job.subState == SubState::StagingOut) return &owned.tidying;
    if (!job.nativeId.empty() || job.subState == SubState::Cancelling) return &followed_;
    return nullptr;
}

void JobQueues::count(const Job& job, int64_t number) {
    if (!job.isEnded() && !job.isSweep()) count(job.owner, job.vo(), number);
}

void JobQueues::enter(const JobPtr& job, int sign) {
    if (job->isSweep()) return;
    JobsInOrder* queue = queueFor(*job, byOwner_[job->owner]);
    if (queue == &followed_) lines_.enterSubmitted(*job, sign);
    if (queue == nullptr && job->awaitsSubmission()) lines_.enterWaiting(job, sign);
    for (JobsInOrder* each : {queue, job->subState == SubState::Cancelling ? &cancelling_ : nullptr}) {
        if (each != nullptr && sign > 0) each->emplace_hint(each->end(), job->sequence, job);
        if (each != nullptr && sign < 0) each->erase(job->sequence);
    }
}

void JobQueues::count(const std::string& owner, const std::string& vo, int64_t jobs) {
    Owned& owned = byOwner_[owner];
    unfinished_ += jobs;
    owned.unfinished += jobs;
    assert(unfinished_ >= 0 && owned.unfinished >= 0);
    if (vo.empty()) return;
    unfinishedByVo_[vo] += jobs;
    owned.unfinishedByVo[vo] += jobs;
}

void JobQueues::takeRoom(const std::string& owner, const std::string& vo, int64_t jobs) {
    const auto check = [&](std::string_view who, int64_t has, std::optional<int64_t> most, std::string_view key) {
        if (jobs <= 0 || !most || has + jobs <= *most) return;
        fail(ErrorKind::LimitReached, "{} {} unfinished jobs{} ({}); try later", who, has,
             jobs > 1 ? fmt::format(", and no room for {} more", jobs) : "", key);
    };
    Owned& owned = byOwner_[owner];
    check("there are", unfinished_, settings_.limits.maxUnfinished.get(), "limits.max_unfinished");
    check("you have", owned.unfinished, settings_.limits.maxUnfinishedPerUser.get(), "limits.max_unfinished_per_user");
    if (const std::shared_ptr<const Vo> own = settings_.vo(vo)) {
        check("your VO has", unfinishedByVo_[vo], own->maxUnfinished, fmt::format("vos.{}.max_unfinished", vo));
        check("you have", owned.unfinishedByVo[vo], own->maxUnfinishedPerUser,
              fmt::format("vos.{}.max_unfinished_per_user", vo));
    }
    count(owner, vo, jobs);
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
