#include "service/staging/stager.h"

#include "transfer/allow_list.h"

namespace gridgate {
namespace {

Seconds restAfter(int64_t failures) {
    return std::min(Seconds(int64_t{1} << std::clamp<int64_t>(failures - 1, 0, 6)), Seconds(60));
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
            rests_[id] = {errand.job, *setback, context_.system.now() + restAfter(setback->failures)};
        const std::lock_guard lock(mutex_);
        at = running_.erase(at);
    }
}

bool Stager::isFree(const Job& job) const {
    const auto rest = rests_.find(job.id);
    const bool isResting = rest != rests_.end() && rest->second.until > context_.system.now() &&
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

void Stager::start(const JobPtr& job) {
    const auto rest = rests_.find(job->id);
    const std::lock_guard lock(mutex_);
    Running& running = running_.try_emplace(job->id, Running{job, context_.now()}).first->second;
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
