#include "service/submit/sequencer.h"

namespace gridgate {
namespace {

bool hasCap(const Job& job) {
    return job.isMember() && job.ties && job.ties->maxRunning;
}

}  // namespace

Sequencer::Sequencer(JobTable& jobs) : jobs_(jobs) {
    const auto hear = [this](const std::vector<JobPtr>& changed) {
        const Lock lock(mutex_);
        std::ranges::copy_if(changed, std::back_inserter(news_),
                             [](const JobPtr& job) { return job->isBlocked || job->isEnded(); });
        if (hasWaiters_ || std::ranges::any_of(changed, &Job::isBlocked)) task_.wake();
    };
    std::vector<JobPtr> unfinished;
    for (const auto& [job, count] : jobs.unfinished()) {
        unfinished.push_back(job);
        if (hasCap(*job) && !job->isBlocked) places_[job->sweepId()].taken.insert(job->id);
    }
    hear(unfinished);
    jobs.subscribe(JobTopic::ChangedState, hear);
}

// It goes on while its own changes bring more news, as when a failure runs down a chain.
void Sequencer::step() {
    constexpr int kMostRounds = 100;  // so that the service can stop
    for (int round = 0; round < kMostRounds; ++round) {
        Lock lock(mutex_);
        std::ranges::move(std::exchange(news_, {}), std::back_inserter(unread_));
        lock.unlock();
        if (unread_.empty() && changes_.empty()) return;

        for (; !unread_.empty(); unread_.pop_front()) {
            const JobPtr& heard = unread_.front();
            const JobPtr job = heard->isEnded() ? heard : jobs_.findInMemory(heard->id);
            if (job && job->isEnded()) noteEnd(*job);
            if (job && job->isBlocked) noteBlocked(*job);
        }
        for (const std::string& sweep : std::exchange(sweepsToFill_, {})) fillPlaces(sweep);
        hasWaiters_ = !endsLeft_.empty();
        jobs_.apply(changes_);  // if the store fails, they stay for the next step
        changes_.clear();
    }
    task_.wake();
}

void Sequencer::noteEnd(const Job& job) {
    endsLeft_.erase(job.id);
    if (job.isSweep()) places_.erase(job.id);
    if (const auto places = places_.find(job.sweepId());
        places != places_.end() && places->second.taken.erase(job.id) > 0)
        sweepsToFill_.insert(places->first);
    if (const auto waiting = waiters_.extract(job.id)) {
        for (const Waiter& waiter : waiting.mapped()) judge(waiter, job.id, &job);
    }
}

// A job that is seen unfinished here has its end among later news, since the table tells of a change after making it.
void Sequencer::noteBlocked(const Job& job) {
    // It must not end before its uploads are in, or its rerun would lack them. Their arrival is news again.
    if (job.subState == SubState::AwaitingFiles) return;
    if (const auto known = endsLeft_.find(job.id); known != endsLeft_.end()) {
        if (known->second == 0) offer(job);
        return;
    }
    const Ties& ties = *job.ties;
    // They are all read first, since a read may fail, and this is then done again.
    std::unordered_map<std::string, JobPtr> earlierJobs;
    for (const std::string& id : ties.dependencies()) earlierJobs[id] = jobs_.find(id);
    if ((endsLeft_[job.id] = std::ssize(ties.after) + std::ssize(ties.afterAny)) == 0) return offer(job);
    for (const Strings* ids : {&ties.after, &ties.afterAny}) {
        for (const std::string& id : *ids) {
            const Waiter waiter{job.id, ids == &ties.after};
            const JobPtr& earlier = earlierJobs.at(id);
            if (earlier && !earlier->isEnded()) {
                waiters_[id].push_back(waiter);
            } else {
                judge(waiter, id, earlier.get());
            }
        }
    }
}

// `earlier` is null only if it was being removed while the waiter was accepted.
void Sequencer::judge(const Waiter& waiter, const std::string& earlierId, const Job* earlier) {
    const auto left = endsLeft_.find(waiter.id);
    if (left == endsLeft_.end()) return;
    if (waiter.needsSuccess && (earlier == nullptr || earlier->outcome != Outcome::Succeeded)) {
        const std::string name = earlier == nullptr || earlier->name.empty() ? "" : " (" + excerpt(earlier->name) + ")";
        const std::string fate =
            earlier == nullptr ? "has been removed" : "ended as " + nameOf(earlier->outcome.value());
        return settle(waiter.id, event::Ended{Outcome::NotRun,
                                              fmt::format("{} {}{}, which {}", kDependsOn, earlierId, name, fate)});
    }
    if (--left->second > 0) return;
    if (const JobPtr job = jobs_.findInMemory(waiter.id)) offer(*job);
}

void Sequencer::offer(const Job& job) {
    if (!hasCap(job)) return settle(job.id, event::Unblocked{});
    Places& places = places_[*sweepsToFill_.insert(job.sweepId()).first];
    places.most = job.ties->maxRunning.value();
    places.wanted[job.sequence] = job.id;
}

// A member that is held gets no place. It is offered again when its state changes.
void Sequencer::fillPlaces(const std::string& sweep) {
    const auto found = places_.find(sweep);
    if (found == places_.end()) return;
    auto& [most, taken, wanted] = found->second;
    while (!wanted.empty() && std::ssize(taken) < most) {
        const JobPtr member = jobs_.findInMemory(wanted.extract(wanted.begin()).mapped());
        if (!member || !member->isBlocked || member->subState != SubState::Accepted) continue;
        if (taken.insert(member->id).second) settle(member->id, event::Unblocked{});
    }
}

// A blocked job has never been submitted, so ending it needs no claim.
void Sequencer::settle(const std::string& id, JobEvent event) {
    endsLeft_.erase(id);
    changes_.push_back({id, std::move(event)});
}

}  // namespace gridgate
