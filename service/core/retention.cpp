#include "service/core/retention.h"

#include "model/error.h"
#include "model/sweep_id.h"
#include "service/core/old_usage.h"

namespace gridgate {

// Removes one account's folders.
class Retention::Sweeper {
public:
    Sweeper(const Context& context, const std::atomic<bool>& isStopping) : context_(context), isStopping_(isStopping) {}

    // Gives why it failed, if it did.
    std::optional<std::string> remove(const Leftover& leftover) {
        Job job;
        job.folder = leftover.folder;
        job.account = leftover.account;
        try {
            context_.share.confirm(job);
            Actor& owner = context_.system.as(job.account);
            if (leftover.isSweep) removeParts(owner, job.folder);
            owner.remove(job.folder);
            return std::nullopt;
        } catch (const Error& error) {
            return error.what();
        }
    }

private:
    // Its arrays go first, since a task that starts late makes its member's folder only if it finds the array's.
    void removeParts(Actor& owner, const Path& sweep) {
        const Path above = sweep.parent_path();
        if (!partsBySweep_.contains(above)) {
            const Strings all = owner.list(above);
            auto& parts = partsBySweep_[above];
            for (const std::string& name : all) parts[sweepOf(name)].push_back(name);
        }
        Strings& names = partsBySweep_[above][sweep.filename()];
        std::partition(names.begin(), names.end(),
                       [](const std::string& name) { return std::ranges::count(name, '_') > 1; });
        for (const std::string& name : names) {
            if (isStopping_) fail(ErrorKind::Unavailable, "the service is stopping");
            owner.remove(above / name);
        }
    }

    const Context& context_;
    const std::atomic<bool>& isStopping_;
    std::map<Path, std::unordered_map<std::string, Strings>> partsBySweep_;  // so that a folder is listed once
};

void Retention::step() {
    std::unique_lock lock(mutex_);
    const std::set<std::string> busy = busyAccounts_;
    lock.unlock();

    const std::vector<JobPtr> jobs = context_.jobs.all();
    recordUsageOfOldJobs(context_, jobs);
    // Until the local backend has forgotten a job, removing it here would make it show as a stranger's.
    std::set<std::string> stillListed;
    if (context_.backend.capabilities().isEmbedded) {
        const std::shared_ptr<const ListedJobs> listed = context_.board.current()->jobs.value;
        for (const auto& [id, info] : listed->ours) stillListed.insert(sweepOf(id).empty() ? id : sweepOf(id));
    }
    std::map<std::string, Chore> chores;  // by account
    for (const JobPtr& job : jobs) {
        const std::optional<Time> finished = job->finished();
        if (job->isMember() || !finished || stillListed.contains(job->id)) continue;
        if (context_.system.now() - *finished >= context_.settings.retention)
            chores[job->account].expired.push_back(job);
    }
    for (const Leftover& leftover : context_.store.loadLeftovers())
        chores[leftover.account].leftovers.push_back(leftover);

    for (auto& [account, chore] : chores) {
        if (busy.contains(account)) continue;
        lock.lock();
        busyAccounts_.insert(account);
        lock.unlock();
        context_.folderWork.post(account, "retention", [this, own = account, chore = std::move(chore)] {
            try {
                carryOut(chore);
            } catch (const std::exception& error) {
                log::warning("cannot remove the old jobs of {}: {}", own, error.what());
            }
            const std::lock_guard again(mutex_);
            busyAccounts_.erase(own);
        });
    }
    if (const int64_t old = context_.store.lastRemovalBefore(context_.now() - kRemovalsKept))
        context_.store.forgetRemovalsUpTo(old);
}

void Retention::carryOut(const Chore& chore) {
    constexpr size_t kRemovedTogether = 1000;
    Sweeper sweeper(context_, isStopping_);
    std::vector<JobPtr> done;
    std::vector<Leftover> left;
    const auto forgetDone = [&] {
        if (!left.empty()) context_.store.saveLeftovers(std::exchange(left, {}), {});
        if (!done.empty()) context_.jobs.remove(done);
        for (const JobPtr& job : std::exchange(done, {})) {
            if (!job->isMember()) log::info("activity {}: removed after its retention", job->id);
        }
    };
    for (const JobPtr& job : chore.expired) {
        const Leftover folder{job->folder, job->account, job->isSweep(), context_.now()};
        const std::optional<std::string> failure = sweeper.remove(folder);
        if (isStopping_) break;
        if (failure) log::warning("activity {}: its folder is left for later: {}", job->id, *failure);
        if (failure) left.push_back(folder);
        done.push_back(job);
        for (const std::string& id : job->isSweep() ? partsOf(*job) : Strings()) done.push_back(context_.jobs.find(id));
        if (done.size() >= kRemovedTogether) forgetDone();
    }
    forgetDone();

    Strings settled;
    for (const Leftover& leftover : chore.leftovers) {
        const std::optional<std::string> failure = sweeper.remove(leftover);
        if (isStopping_) break;
        if (failure && context_.now() - leftover.since < context_.settings.giveUpAfter) continue;
        if (failure) log::warning("{} cannot be removed, and is left to the site: {}", leftover.folder, *failure);
        settled.push_back(leftover.folder);
    }
    if (!settled.empty()) context_.store.saveLeftovers({}, settled);
}

}  // namespace gridgate
