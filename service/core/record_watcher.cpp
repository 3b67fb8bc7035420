#include "service/core/record_watcher.h"

namespace gridgate {

void RecordWatcher::step() {
    constexpr int kFoldersPerStep = 100;
    if (toVisit_.empty()) {
        toVisit_ = context_.jobs.followed();
        lastSweep_ = std::exchange(thisSweep_, {});
    }
    for (int visited = 0; visited < kFoldersPerStep && !toVisit_.empty(); ++visited) {
        const JobPtr job = std::move(toVisit_.back());
        toVisit_.pop_back();
        const Progress progress = thisSweep_[job->id] = progressOf(*job);
        if (progress > lastSweep_[job->id]) context_.following.nudge();
    }
}

RecordWatcher::Progress RecordWatcher::progressOf(const Job& job) const {
    try {
        const JobFolder folder = context_.folderOf(job);
        if (!job.hasRun && !folder.isClaimed()) return Progress::None;
        return folder.hasEnded() ? Progress::Ended : Progress::Claimed;
    } catch (const Error&) {
        return Progress::None;  // the next poll deals with it
    }
}

}  // namespace gridgate
