#include "service/folders/retention.h"

#include "model/error.h"
#include "model/sweep_id.h"

namespace gridgate {

namespace {

// Removes one account's folders.
class FolderRemover {
public:
    FolderRemover(JobFolders& folders, const std::atomic<bool>& isStopping)
        : folders_(folders), isStopping_(isStopping) {}

    // Gives why it failed, if it did.
    std::optional<std::string> remove(const Leftover& leftover) {
        Job job;
        job.folder = leftover.folder;
        job.account = leftover.account;
        try {
            folders_.confirm(job);
            UserAccess& owner = folders_.as(job.account);
            if (leftover.isSweep) removeParts(owner, job.folder);
            owner.remove(job.folder);
            return std::nullopt;
        } catch (const Error& error) {
            return error.what();
        }
    }

private:
    // Its arrays go first, since a task that starts late makes its member's folder only if it finds the array's.
    void removeParts(UserAccess& owner, const Path& sweep) {
        const Path above = sweep.parent_path();
        if (!partsBySweep_.contains(above)) {
            const Strings all = owner.list(above);
            auto& parts = partsBySweep_[above];
            for (const std::string& name : all) parts[sweepOf(name)].push_back(name);
        }
        Strings& names = partsBySweep_[above][sweep.filename()];
        std::partition(names.begin(), names.end(),
                       [](const std::string& name) { return ArrayTag::parse(name).has_value(); });
        for (const std::string& name : names) {
            if (isStopping_) fail(ErrorKind::Unavailable, "the service is stopping");
            owner.remove(above / name);
        }
    }

    JobFolders& folders_;
    const std::atomic<bool>& isStopping_;
    std::map<Path, std::unordered_map<std::string, Strings>> partsBySweep_;  // so that a folder is listed once
};

}  // namespace

Retention::Retention(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs,
                     JobDocuments& documents, const Cluster& cluster, JobFolders& folders)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      documents_(documents),
      cluster_(cluster),
      folders_(folders),
      task_("removing old jobs",
            {.interval = std::clamp<Milliseconds>(settings.retention / 10, Milliseconds(200), Seconds(600))},
            [this] { step(); }) {}

// A job from before format 4 got no usage record when it ended. What the record needs is only in the job's document,
// which is about to be removed.
void Retention::recordUsageOfOldJobs(const std::vector<JobPtr>& jobs) {
    std::vector<JobUsage> records;
    for (const JobPtr& job : jobs) {
        if (job->demand || !job->isEnded() || job->isSweep() || store_.hasUsage(*job)) continue;
        Job whole = *job;
        whole.demand.emplace();
        try {
            const JobRequest request = documents_.requestOf(*job);
            whole.demand = demandOf(request);
            whole.project = request.project;
        } catch (const Error& error) {
            log::warning("activity {}: its usage is recorded without its request: {}", job->id, error.what());
        }
        records.push_back(usageOf(whole));
    }
    if (!records.empty()) store_.saveUsage(records);
}

void Retention::step() {
    Lock lock(mutex_);
    const std::set<std::string> busy = busyAccounts_;
    lock.unlock();

    const std::vector<JobPtr> jobs = jobs_.all();
    recordUsageOfOldJobs(jobs);
    // Until the local backend has forgotten a job, removing it here would make it show as a stranger's.
    std::set<std::string> stillListed;
    if (cluster_.capabilities().isEmbedded) {
        const std::shared_ptr<const ListedJobs> listed = cluster_.snapshot()->jobs.value;
        for (const auto& [id, info] : listed->ours) stillListed.insert(MemberId::isOne(id) ? sweepOf(id) : id);
    }
    std::map<std::string, Chore> chores;  // by account
    for (const JobPtr& job : jobs) {
        const std::optional<Time> finished = job->finished();
        if (job->isMember() || !finished || stillListed.contains(job->id)) continue;
        if (clock_.now() - *finished >= settings_.retention) chores[job->account].expired.push_back(job);
    }
    for (const Leftover& leftover : store_.loadLeftovers()) chores[leftover.account].leftovers.push_back(leftover);

    for (auto& [account, chore] : chores) {
        if (busy.contains(account)) continue;
        lock.lock();
        busyAccounts_.insert(account);
        lock.unlock();
        folders_.post(account, "retention", [this, own = account, chore = std::move(chore)] {
            try {
                carryOut(chore);
            } catch (const std::exception& error) {
                log::warning("cannot remove the old jobs of {}: {}", own, error.what());
            }
            const Lock again(mutex_);
            busyAccounts_.erase(own);
        });
    }
    if (const int64_t old = store_.lastRemovalBefore(clock_.time() - kRemovalsKept)) store_.forgetRemovalsUpTo(old);
}

void Retention::carryOut(const Chore& chore) {
    constexpr size_t kRemovedTogether = 1000;
    FolderRemover remover(folders_, isStopping_);
    std::vector<JobPtr> done;
    std::vector<Leftover> left;
    const auto forgetDone = [&] {
        if (!left.empty()) store_.saveLeftovers(std::exchange(left, {}), {});
        if (!done.empty()) jobs_.remove(done);
        for (const JobPtr& job : std::exchange(done, {})) {
            if (!job->isMember()) log::info("activity {}: removed after its retention", job->id);
        }
    };
    for (const JobPtr& job : chore.expired) {
        const Leftover folder{job->folder, job->account, job->isSweep(), clock_.time()};
        const std::optional<std::string> failure = remover.remove(folder);
        if (isStopping_) break;
        if (failure) log::warning("activity {}: its folder is left for later: {}", job->id, *failure);
        if (failure) left.push_back(folder);
        done.push_back(job);
        for (const std::string& id : job->isSweep() ? partsOf(*job) : Strings()) done.push_back(jobs_.find(id));
        if (done.size() >= kRemovedTogether) forgetDone();
    }
    forgetDone();

    Strings settled;
    for (const Leftover& leftover : chore.leftovers) {
        const std::optional<std::string> failure = remover.remove(leftover);
        if (isStopping_) break;
        if (failure && clock_.time() - leftover.since < settings_.giveUpAfter) continue;
        if (failure) log::warning("{} cannot be removed, and is left to the site: {}", leftover.folder, *failure);
        settled.push_back(leftover.folder);
    }
    if (!settled.empty()) store_.saveLeftovers({}, settled);
}

}  // namespace gridgate
