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

void GroupCommit::commit(Group& group) {
    try {
        database_.transaction([&] {
            if (group.work.size() == 1) return (*group.work.front())();
            for (const Work* each : group.work) {
                if (const std::optional<std::string> failure = database_.attempt(*each))
                    group.failures[each] = *failure;
            }
        });
    } catch (const std::exception& error) {
        for (const Work* each : group.work) group.failures[each] = error.what();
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
