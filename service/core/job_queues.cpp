#include "service/core/job_queues.h"

#include "model/error.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

// A queue from which jobs are being taken in turn with others.
struct Line {
    std::map<int64_t, JobPtr>::const_iterator next;
    int64_t left;

    // One job, or a run of one sweep's members.
    void takeTurn(int64_t most, std::vector<JobPtr>& taken) {
        const std::string sweep = sweepOf(next->second->id);
        do {
            taken.push_back(next++->second);
        } while (--left > 0 && --most > 0 && !sweep.empty() && sweepOf(next->second->id) == sweep);
    }
};

}  // namespace

JobQueues::InOrder* JobQueues::queueFor(const Job& job, Owned& owned) {
    if (job.subState == SubState::AwaitingFiles) return &awaitingFiles_;
    if (job.movesFiles()) return &owned.transferring;
    if (job.subState == SubState::StagingOut) return &owned.tidying;
    if (!job.nativeId.empty() || job.subState == SubState::Cancelling) return &followed_;
    if (job.subState == SubState::Held) return nullptr;
    return job.reservation.empty() ? &owned.waiting : &waitingInReservations_;
}

void JobQueues::enter(const JobPtr& job, int sign) {
    if (job->isEnded() || job->isSweep()) return;
    Owned& owned = byOwner_[job->owner];
    unfinished_ += sign;
    owned.unfinished += sign;
    InOrder* queue = queueFor(*job, owned);
    if (queue == &followed_) owned.followed += sign;
    if (queue != nullptr && sign > 0) queue->emplace_hint(queue->end(), job->sequence, job);
    if (queue != nullptr && sign < 0) queue->erase(job->sequence);
}

void JobQueues::takeRoom(const std::string& owner, int64_t jobs) {
    int64_t& own = byOwner_[owner].unfinished;
    const std::string sweep = jobs > 1 ? fmt::format(", and no room for {} more", jobs) : "";
    if (jobs > 0 && unfinished_ + jobs > limits_.maxUnfinished) {
        fail(ErrorKind::NotAccepting, "there are {} unfinished jobs{} (limits.max_unfinished); try later", unfinished_,
             sweep);
    }
    if (jobs > 0 && own + jobs > limits_.maxUnfinishedPerUser.value_or(kUnlimited)) {
        fail(ErrorKind::NotAccepting, "you have {} unfinished jobs{} (limits.max_unfinished_per_user); try later", own,
             sweep);
    }
    unfinished_ += jobs;
    own += jobs;
}

std::vector<JobPtr> JobQueues::followed() const {
    std::vector<JobPtr> jobs;
    jobs.reserve(followed_.size());
    for (const auto& [sequence, job] : followed_) jobs.push_back(job);
    return jobs;
}

std::vector<JobPtr> JobQueues::nextToSubmit(size_t most, const std::set<std::string>& ownersToSkip,
                                            int64_t membersAtOnce) {
    std::vector<JobPtr> batch;
    const auto isFull = [&](size_t turns) {
        return turns >= most || std::ssize(batch) >= std::max<int64_t>(static_cast<int64_t>(most), 4 * membersAtOnce);
    };
    size_t turns = 0;
    for (Line line{waitingInReservations_.begin(), std::ssize(waitingInReservations_)};
         line.left > 0 && !isFull(turns);) {
        if (ownersToSkip.contains(line.next->second->owner)) {
            line = {std::next(line.next), line.left - 1};
        } else {
            line.takeTurn(membersAtOnce, batch);
            ++turns;
        }
    }

    std::vector<Line> lines;
    auto owner = byOwner_.upper_bound(lastOwnerServed_);
    for (size_t visited = 0; visited < byOwner_.size(); ++visited, ++owner) {
        if (owner == byOwner_.end()) owner = byOwner_.begin();
        const Owned& owned = owner->second;
        const int64_t room = limits_.maxSubmittedPerUser.value_or(kUnlimited) - owned.followed;
        if (ownersToSkip.contains(owner->first)) continue;
        lines.push_back({owned.waiting.begin(), std::min<int64_t>(room, std::ssize(owned.waiting))});
    }
    while (!lines.empty()) {
        std::erase_if(lines, [](const Line& line) { return line.left <= 0; });
        for (Line& line : lines) {
            const int64_t room = limits_.maxSubmitted - std::ssize(followed_) - std::ssize(batch);
            if (room <= 0 || isFull(turns++)) return batch;
            line.takeTurn(std::min(membersAtOnce, divideRoundingUp(room, std::ssize(lines))), batch);
            lastOwnerServed_ = batch.back()->owner;
        }
    }
    return batch;
}

std::vector<JobPtr> JobQueues::nextToStage(int64_t mostOfEach, const Filter& isFree) const {
    std::vector<JobPtr> jobs;
    for (const auto& [owner, owned] : byOwner_) {
        for (const InOrder* queue : {&owned.transferring, &owned.tidying}) {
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

std::string JobQueues::whyHeldBack(const Job& job) const {
    const char* limit = nullptr;
    if (std::ssize(followed_) >= limits_.maxSubmitted) limit = "max_submitted";
    if (byOwner_.at(job.owner).followed >= limits_.maxSubmittedPerUser.value_or(kUnlimited))
        limit = "max_submitted_per_user";
    return limit == nullptr ? "" : fmt::format("waiting until the scheduler has fewer jobs (limits.{})", limit);
}

}  // namespace gridgate
