#include "service/store/group_commit.h"

#include <cassert>

#include "model/error.h"

namespace gridgate {

void GroupCommit::write(const Work& work) {
    Lock lock(mutex_);
    const std::shared_ptr<Group> group = gathering_;
    group->work.push_back(&work);
    while (!group->isFinished && isCommitting_) commitEnded_.wait(lock);
    if (!group->isFinished) {
        assert(group == gathering_);
        gathering_ = std::make_shared<Group>();
        isCommitting_ = true;
        lock.unlock();
        commit(*group);
        lock.lock();
        hasFailed_ = !group->failures.empty();
        isCommitting_ = false;
        group->isFinished = true;
        commitEnded_.notify_all();
    }
    if (group->failures.contains(&work)) fail(ErrorKind::Unavailable, "{}", group->failures.at(&work));
}

// If the group fails after it has begun, one piece of work may be to blame, so each is tried again alone.
void GroupCommit::commit(Group& group) {
    bool hasBegun = false;
    const auto failureOf = [&](std::span<const Work* const> work) -> std::optional<std::string> {
        try {
            database_.transaction([&] {
                hasBegun = true;
                for (const Work* each : work) (*each)();
            });
            return std::nullopt;
        } catch (const std::exception& error) {
            return error.what();
        }
    };
    const std::optional<std::string> together = failureOf(group.work);
    if (!together) return;
    const bool mayRepeat = hasBegun && group.work.size() > 1 && database_.isConnected();
    for (const Work* const& each : group.work) {
        if (const std::optional<std::string> failure = mayRepeat ? failureOf({&each, 1}) : together)
            group.failures[each] = *failure;
    }
}

void GroupCommit::betweenCommits(const Work& work) {
    Lock lock(mutex_);
    while (isCommitting_) commitEnded_.wait(lock);
    isCommitting_ = true;
    lock.unlock();
    work();
    lock.lock();
    isCommitting_ = false;
    commitEnded_.notify_all();
}

}  // namespace gridgate
