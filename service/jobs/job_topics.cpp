#include "service/jobs/job_topics.h"

namespace gridgate {
namespace {

bool isInScheduler(const Job& job) {
    return !job.nativeId.empty() && !job.isPastScheduler();
}

bool fitsTopic(JobTopic topic, const Job* before, const Job& after) {
    const bool hasNewState = before == nullptr || before->subState != after.subState;
    const bool wasInScheduler = before != nullptr && isInScheduler(*before);
    if (after.isSweep() && topic < JobTopic::ChangedState) return false;

    switch (topic) {
    case JobTopic::AwaitsUploads: return hasNewState && after.subState == SubState::AwaitingFiles;
    case JobTopic::AwaitsTransfers:
        return (after.subState == SubState::StagingIn || after.subState == SubState::StagingOut) &&
               (hasNewState || before->movesFiles() != after.movesFiles());
    case JobTopic::AwaitsSubmission:
        return after.awaitsSubmission() && (before == nullptr || !before->awaitsSubmission());
    case JobTopic::AwaitsCancel: return hasNewState && after.subState == SubState::Cancelling;
    case JobTopic::AwaitsYield: return after.yield && (before == nullptr || before->yield != after.yield);
    case JobTopic::MovedInScheduler: return wasInScheduler && (hasNewState || before->awaitsSite != after.awaitsSite);
    case JobTopic::LeftScheduler: return wasInScheduler && !isInScheduler(after);
    case JobTopic::ChangedState: return hasNewState;
    case JobTopic::AwaitsRemoval: return after.awaitsRemoval() && (before == nullptr || !before->awaitsRemoval());
    case JobTopic::Removed: break;
    }
    return false;
}

}  // namespace

void JobSubscribers::notify(const std::vector<JobUpdate>& updates) const {
    for (const auto& [topic, listeners] : listeners_) {
        std::vector<JobPtr> jobs;
        for (const auto& [before, after] : updates) {
            if (after ? fitsTopic(topic, before.get(), *after) : topic == JobTopic::Removed)
                jobs.push_back(after ? after : before);
        }
        if (jobs.empty()) continue;
        for (const Listener& listener : listeners) listener(jobs);
    }
}

}  // namespace gridgate
