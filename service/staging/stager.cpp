#include "service/staging/stager.h"

#include "transfer/allow_list.h"

namespace gridgate {
namespace {

Seconds restAfter(const Setback& setback) {
    constexpr Seconds kLongestAskedFor = std::chrono::hours(1);
    const Seconds growing =
        setback.siteFault ? std::clamp(std::chrono::ceil<Seconds>(setback.siteFault->lasted()), Seconds(1), Seconds(30))
                          : Seconds(int64_t{1} << std::clamp<int64_t>(setback.failures - 1, 0, 6));
    return std::max(std::min(growing, Seconds(60)), std::min(setback.rest, kLongestAskedFor));
}

uint32_t serversOf(const Job& job) {
    return job.subState == SubState::StagingIn ? job.staging->sources : job.staging->targets;
}

}  // namespace

Stager::Stager(const Context& context) : context_(context), policy_(transfer::policyOf(context.settings)) {}

Stager::~Stager() {
    for (auto& [id, each] : running_) each.thread.request_stop();
}

void Stager::step() {
    collectFinished();
    const std::vector<JobPtr> jobs = context_.jobs.nextToStage(context_.settings.staging.parallelPerUser,
                                                               [&](const Job& job) { return isFree(job); });
    // Tidying up has places of its own, so that a cancel never waits for another job's transfer.
    for (const bool movingFiles : {true, false}) startSome(jobs, movingFiles);
    startBesideSlowServers();
}

std::optional<Time> Stager::busySince(const std::string& id) const {
    const std::lock_guard lock(mutex_);
    const auto found = running_.find(id);
    return found == running_.end() ? std::nullopt : std::optional(found->second.began);
}

void Stager::collectFinished() {
    for (auto at = running_.begin(); at != running_.end();) {
        const std::string& id = at->first;
        Running& errand = at->second;
        if (errand.result.wait_for(Seconds(0)) != std::future_status::ready) {
            ++at;
            continue;
        }
        rests_.erase(id);
        if (const std::optional<Setback> setback = errand.result.get())
            rests_[id] = {errand.job, *setback, context_.system.steadyNow() + restAfter(*setback)};
        const std::lock_guard lock(mutex_);
        at = running_.erase(at);
    }
}

bool Stager::isFree(const Job& job) const {
    const auto rest = rests_.find(job.id);
    const bool isResting = rest != rests_.end() && rest->second.until > context_.system.steadyNow() &&
                           rest->second.job->movesFiles() == job.movesFiles();
    return !isResting && !running_.contains(job.id);
}

void Stager::startSome(std::vector<JobPtr> jobs, bool movingFiles) {
    const StagingSettings& limits = context_.settings.staging;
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
    const StagingSettings& limits = context_.settings.staging;
    std::map<std::string, int64_t> byOwner;
    std::set<uint32_t> inUse;
    int64_t total = 0;
    bool isAnySlow = false;
    for (const auto& [id, each] : running_) {
        if (!each.job->movesFiles()) continue;
        ++byOwner[each.job->owner];
        ++total;
        inUse.insert(serversOf(*each.job));
        isAnySlow = isAnySlow || context_.system.steadyNow() - each.steadyBegan >= kSlow;
    }
    if (!isAnySlow) return;
    const auto mayGo = [&](const Job& job) {
        return job.movesFiles() && !inUse.contains(serversOf(job)) && isFree(job) && total < 2 * limits.parallel &&
               byOwner[job.owner] < 2 * limits.parallelPerUser;
    };
    for (const JobPtr& job : context_.jobs.nextToStage(1, mayGo)) {
        if (!mayGo(*job)) continue;
        ++byOwner[job->owner];
        ++total;
        inUse.insert(serversOf(*job));
        start(job);
    }
}

void Stager::start(const JobPtr& job) {
    const auto rest = rests_.find(job->id);
    const std::lock_guard lock(mutex_);
    Running& running =
        running_.try_emplace(job->id, Running{job, context_.now(), context_.system.steadyNow()}).first->second;
    const auto work = [this, job, &running](const std::stop_token& stop, const Setback& earlier) {
        std::optional<Setback> setback = earlier;
        try {
            setback = Errand(context_, policy_, job, earlier, stop).run();
        } catch (const std::exception& error) {
            log::warning("activity {}: {}", job->id, error.what());
        }
        running.promise.set_value(setback);
        context_.staging.nudge();
    };
    try {
        running.thread = std::jthread(work, rest == rests_.end() ? Setback{} : rest->second.setback);
    } catch (const std::system_error&) {
        running_.erase(job->id);
        throw;
    }
}

}  // namespace gridgate
