#include "service/staging/stager.h"

#include "system/log.h"

namespace gridgate {
namespace {

uint32_t serversOf(const Job& job) {
    return job.subState == SubState::StagingIn ? job.staging->sources : job.staging->targets;
}

}  // namespace

Stager::Stager(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
               JobFolders& folders, const Delegations& delegations, const Capabilities& capabilities)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      documents_(documents),
      folders_(folders),
      rules_{delegations, !capabilities.isEmbedded} {
    jobs.subscribe(JobTopic::AwaitsTransfers, [this](const auto&) { task_.wake(); });
}

void Stager::stopTransfers() {
    for (auto& [id, each] : running_) each.thread.request_stop();
    running_.clear();
}

void Stager::step() {
    collectFinished();
    for (auto& [id, each] : postponed_) {
        const std::optional<uint64_t> refused = each.retry.refusedAtRenewal;
        if (refused && *refused != rules_.delegations.renewalsBy(Delegator::of(*each.job))) each.until = {};
    }
    const std::vector<JobPtr> jobs =
        jobs_.nextToStage(settings_.staging.parallelPerUser, [&](const Job& job) { return isFree(job); });
    // Tidying up has places of its own, so that a cancel never waits for another job's transfer.
    for (const bool movingFiles : {true, false}) startSome(jobs, movingFiles);
    startBesideSlowServers();
}

std::optional<Time> Stager::busySince(const std::string& id) const {
    const Lock lock(mutex_);
    const auto found = busySince_.find(id);
    return found == busySince_.end() ? std::nullopt : std::optional(found->second);
}

void Stager::collectFinished() {
    for (auto at = running_.begin(); at != running_.end();) {
        const std::string& id = at->first;
        Running& running = at->second;
        if (running.result.wait_for(Seconds(0)) != std::future_status::ready) {
            ++at;
            continue;
        }
        postponed_.erase(id);
        if (const std::optional<RetryState> retry = running.result.get())
            postponed_[id] = {running.job, *retry, clock_.steadyNow() + retry->delay()};
        Lock lock(mutex_);
        busySince_.erase(id);
        lock.unlock();
        at = running_.erase(at);
    }
}

bool Stager::isFree(const Job& job) const {
    const auto last = postponed_.find(job.id);
    const bool isInBackoff = last != postponed_.end() && last->second.until > clock_.steadyNow() &&
                             last->second.job->movesFiles() == job.movesFiles();
    return !isInBackoff && !running_.contains(job.id);
}

void Stager::startSome(std::vector<JobPtr> jobs, bool movingFiles) {
    const StagingSettings& limits = settings_.staging;
    std::erase_if(jobs, [&](const JobPtr& job) { return job->movesFiles() != movingFiles; });
    std::map<std::string, int64_t> byOwner;
    int64_t total = 0;
    for (const auto& [id, each] : running_) {
        if (each.job->movesFiles() != movingFiles) continue;
        ++byOwner[each.job->owner];
        ++total;
    }
    for (; total < limits.parallel && !jobs.empty(); ++total) {
        const auto next = std::ranges::min_element(
            jobs, {}, [&](const JobPtr& job) { return std::pair(byOwner[job->owner], job->sequence); });
        if (byOwner[(*next)->owner]++ >= limits.parallelPerUser) return;
        start(*next);
        jobs.erase(next);
    }
}

// When slow transfers have the places, a job whose servers none of them uses gets a place of its own. There are as many
// such places as ordinary ones.
void Stager::startBesideSlowServers() {
    constexpr Seconds kSlow(1);
    const StagingSettings& limits = settings_.staging;
    std::map<std::string, int64_t> byOwner;
    std::set<uint32_t> inUse;
    int64_t total = 0;
    bool isAnySlow = false;
    for (const auto& [id, each] : running_) {
        if (!each.job->movesFiles()) continue;
        ++byOwner[each.job->owner];
        ++total;
        inUse.insert(serversOf(*each.job));
        isAnySlow = isAnySlow || clock_.steadyNow() - each.began >= kSlow;
    }
    if (!isAnySlow) return;
    const auto mayGo = [&](const Job& job) {
        return job.movesFiles() && !inUse.contains(serversOf(job)) && isFree(job) && total < 2 * limits.parallel &&
               byOwner[job.owner] < 2 * limits.parallelPerUser;
    };
    for (const JobPtr& job : jobs_.nextToStage(1, mayGo)) {
        if (!mayGo(*job)) continue;
        ++byOwner[job->owner];
        ++total;
        inUse.insert(serversOf(*job));
        start(job);
    }
}

void Stager::start(const JobPtr& job) {
    const auto last = postponed_.find(job->id);
    Running& running = running_.try_emplace(job->id, Running{job, clock_.steadyNow()}).first->second;
    const auto work = [this, job, &running](const std::stop_token& stop, const RetryState& earlier) {
        std::optional<RetryState> retry = earlier;
        try {
            retry = TransferTask(settings_, clock_, jobs_, documents_, folders_, rules_, job, earlier, stop).run();
        } catch (const std::exception& error) {
            log::warning("activity {}: {}", job->id, error.what());
        }
        running.promise.set_value(retry);
        task_.wake();
    };
    try {
        running.thread = std::jthread(work, last == postponed_.end() ? RetryState{} : last->second.retry);
    } catch (const std::system_error&) {
        running_.erase(job->id);
        throw;
    }
    const Lock lock(mutex_);
    busySince_[job->id] = clock_.time();
}

}  // namespace gridgate
