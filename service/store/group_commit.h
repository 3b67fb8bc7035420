// Group commit: writers that arrive together share one transaction, and so one flush of the disk.
//
// A writer that finds no commit under way commits its own work and all that has gathered since the last commit began.
// The other writers wait for it. Threads may share this.
#pragma once

#include <atomic>
#include <condition_variable>
#include <map>
#include <memory>

#include "service/store/database.h"
#include "system/mutex.h"

namespace gridgate {

class GroupCommit {
public:
    using Work = std::function<void()>;

    explicit GroupCommit(Database& database) : database_(database) {}

    // Has `work` run in a transaction, perhaps on another thread, and returns once that is on disk. Throws an
    // Unavailable Error if `work` throws or the commit fails; see Database::transaction(). Work that fails does not
    // spoil the rest of its group, which is run again. So `work` must be safe to repeat after it has been undone.
    void write(const Work& work);

    // Runs `work`, which must not throw, while no transaction is open.
    void betweenCommits(const Work& work);

    // Whether anything in the latest group failed.
    bool hasFailed() const { return hasFailed_; }

private:
    struct Group {
        std::vector<const Work*> work;
        bool isFinished = false;
        std::map<const Work*, std::string> failures;
    };

    void commit(Group& group);

    Database& database_;  // used only by the thread that has set isCommitting_
    std::atomic<bool> hasFailed_ = false;

    Mutex mutex_;
    std::condition_variable commitEnded_;
    std::shared_ptr<Group> gathering_ GUARDED_BY(mutex_) = std::make_shared<Group>();
    bool isCommitting_ GUARDED_BY(mutex_) = false;
};

}  // namespace gridgate
