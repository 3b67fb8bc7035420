#include "service/control/canceller.h"

#include "model/batches.h"
#include "service/cluster/checked_control.h"
#include "service/folders/unstarted.h"

namespace gridgate {
namespace {

constexpr Seconds kCancelAgainAfter(5);
constexpr Seconds kFirstPauseForAKill(30);
constexpr Seconds kLongestPauseForAKill = std::chrono::minutes(16);
constexpr size_t kMostInATask = 1000;

}  // namespace

Canceller::Canceller(const TimeSource& clock, JobTable& jobs, Cluster& cluster, JobFolders& folders)
    : clock_(clock), jobs_(jobs), cluster_(cluster), folders_(folders) {
    jobs.subscribe(JobTopic::AwaitsCancel, [this](const auto&) { task_.wake(); });
}

void Canceller::cancelCopy(const Job& job, const std::string& nativeId) {
    auto copy = std::make_shared<Job>(job);
    copy->nativeId = nativeId;
    copy->subState = SubState::Queued;
    const Lock lock(mutex_);
    copies_[keyOf(*copy)] = copy;
    task_.wake();
}

bool Canceller::hasReached(const Job& job) const {
    const Lock lock(mutex_);
    const auto found = progress_.find(keyOf(job));
    return found != progress_.end() && found->second.timesTaken > 0;
}

std::string Canceller::failureOf(const Job& job) const {
    const Lock lock(mutex_);
    const auto found = progress_.find(keyOf(job));
    return found == progress_.end() ? "" : found->second.failure;
}

// A scheduler that lists the job as completing has not forgotten the cancel, so it gets the longest pause at once.
bool Canceller::isLeftToDie(const Job& job, const JobInfo& listed, const Progress& progress, Moment now) {
    if (progress.timesTaken == 0 || !job.hasRun || job.status == JobStatus::Pending) return false;
    const Seconds pause = kFirstPauseForAKill * (1 << std::min(progress.timesTaken - 1, 5));
    return now < progress.lastTaken + (listed.cause == Cause::Completing ? kLongestPauseForAKill : pause);
}

void Canceller::step() {
    std::vector<JobPtr> jobs = jobs_.cancelling();
    const Moment now = clock_.steadyNow();
    const std::shared_ptr<const ListedJobs> listed = cluster_.snapshot()->jobs.value;
    std::map<std::pair<std::string, std::string>, std::vector<JobPtr>> toSend;  // by account and group
    std::vector<JobPtr> toBar;

    Lock lock(mutex_);
    for (auto& [key, copy] : std::exchange(copies_, {})) jobs.push_back(std::move(copy));
    std::map<Key, Progress> wanted;
    for (const JobPtr& job : jobs) {
        if (auto known = progress_.extract(keyOf(*job))) wanted.insert(std::move(known));
        Progress& progress = wanted[keyOf(*job)];
        if (progress.isBusy || now < progress.due) continue;
        progress.due = now + kCancelAgainAfter;
        progress.isBusy = !job->nativeId.empty() && !isLeftToDie(*job, listed->listingOf(job->id), progress, now);
        if (progress.isBusy) toSend[{job->account, groupOf(*job)}].push_back(job);
        if (job->nativeId.empty() || job->copies > 1) toBar.push_back(job);
    }
    std::erase_if(progress_, [&](const auto& each) { return !each.second.isBusy && each.second.due <= now; });
    progress_.merge(wanted);
    lock.unlock();

    for (const auto& each : toSend) {
        inBatches(each.second, kMostInATask, [&](std::vector<JobPtr> batch) {
            cluster_.post(each.first.first, "cancel " + each.first.second,
                          [this, own = std::move(batch)] { send(own); });
        });
    }
    for (const JobPtr& job : toBar) bar(job);
}

void Canceller::send(const std::vector<JobPtr>& jobs) {
    std::vector<std::optional<Status>> answers;
    try {
        answers = checkedControl(cluster_.backend(), JobAction::Cancel, jobs);
    } catch (const std::exception& error) {
        answers.assign(jobs.size(), Status{Verdict::Unknown, error.what()});
    }
    std::vector<JobPtr> toBar;
    int64_t failures = 0;
    Lock lock(mutex_);
    for (size_t i = 0; i < jobs.size(); ++i) {
        Progress& progress = progress_[keyOf(*jobs[i])];
        progress.isBusy = false;
        progress.due = clock_.steadyNow() + kCancelAgainAfter;
        const std::string earlierFailure = std::exchange(progress.failure, answers[i] ? answers[i]->reason : "");
        if (!answers[i]) continue;
        // A member's claim would cost it a folder, so that is spared where its first cancel works.
        if (!answers[i]->done() || progress.timesTaken > 0 || !jobs[i]->isMember()) toBar.push_back(jobs[i]);
        if (answers[i]->done()) {
            ++progress.timesTaken;
            progress.lastTaken = clock_.steadyNow();
            continue;
        }
        // One line stands for a sweep's members, which fail alike.
        if (progress.failure != earlierFailure && (++failures == 1 || !jobs[i]->isMember()))
            log::warning("activity {}: cannot cancel job {} yet: {}", jobs[i]->id, jobs[i]->nativeId,
                         answers[i]->reason);
    }
    lock.unlock();
    cluster_.pollJobsSoon();
    for (const JobPtr& job : toBar) bar(job);
}

// The claim keeps the program from starting, however late the cancel takes effect, and whichever copies it misses.
void Canceller::bar(const JobPtr& job) {
    if (job->subState != SubState::Cancelling || job->hasRun) return;
    if (const Lock lock(mutex_); std::exchange(progress_[keyOf(*job)].isBarred, true)) return;
    folders_.post(*job, [this, job] {
        try {
            barFromStarting(folders_, *job);
        } catch (const std::exception& error) {
            log::debug("activity {}: cannot take its claim yet: {}", job->id, error.what());
            const Lock lock(mutex_);
            progress_[keyOf(*job)].isBarred = false;
        }
    });
}

}  // namespace gridgate
