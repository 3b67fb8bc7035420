#include "service/track/record_watcher.h"

namespace gridgate {

void RecordWatcher::step() {
    constexpr size_t kFoldersPerStep = 25;
    constexpr Milliseconds kShortestGap(50);
    constexpr Milliseconds kGapPerJob(20);  // so that jobs which do not change cost 50 looks a second between them

    const std::vector<JobPtr> followed = jobs_.followed();
    const Milliseconds longestGap = std::max(kShortestGap, kGapPerJob * std::ssize(followed));
    const Moment now = clock_.steadyNow();
    std::map<Group, std::vector<JobPtr>> toLookAt;

    Lock lock(mutex_);
    for (const JobPtr& job : followed) {
        Watch& watch = watches_.try_emplace(job->id, Watch{.changed = now}).first->second;
        watch.lastStep = now;
        if (now < watch.due || watch.progress == JobFolder::Progress::Ended || job->subState == SubState::Cancelling)
            continue;
        const Group group{job->account, groupOf(*job)};
        if (!busy_.contains(group)) toLookAt[group].push_back(job);
    }
    for (auto& [group, jobs] : toLookAt) {
        // Those that run are the likeliest to change.
        std::stable_partition(jobs.begin(), jobs.end(), [](const JobPtr& job) { return job->hasRun; });
        jobs.resize(std::min(jobs.size(), kFoldersPerStep));
        for (const JobPtr& job : jobs) {
            Watch& watch = watches_.at(job->id);
            watch.due = now + std::clamp((now - watch.changed) / 10, kShortestGap, longestGap);
        }
    }
    std::erase_if(watches_, [&](const auto& each) { return each.second.lastStep != now; });
    for (const auto& [group, jobs] : toLookAt) busy_.insert(group);
    lock.unlock();

    for (auto& [group, jobs] : toLookAt) {
        folders_.post(group.first, "watch " + group.second, [this, own = group, jobs = std::move(jobs)] {
            look(jobs);
            const Lock again(mutex_);
            busy_.erase(own);
        });
    }
}

void RecordWatcher::look(const std::vector<JobPtr>& jobs) {
    for (const JobPtr& job : jobs) {
        JobFolder::Progress progress = JobFolder::Progress::None;
        try {
            progress = folders_.of(*job).progress();
        } catch (const std::exception&) {
            continue;  // a poll deals with it
        }
        const Lock lock(mutex_);
        const auto watch = watches_.find(job->id);
        if (watch == watches_.end() || progress <= watch->second.progress) continue;
        watch->second.progress = progress;
        watch->second.changed = watch->second.due = clock_.steadyNow();
        cluster_.pollJobsSoon();
    }
}

}  // namespace gridgate
