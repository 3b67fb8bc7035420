#include "service/folders/job_remover.h"

#include "model/error.h"
#include "model/sweep_id.h"
#include "system/log.h"

namespace gridgate {
namespace {

// Removes one account's folders.
class FolderRemover {
public:
    FolderRemover(JobFolders& folders, const MergedArrays& arrays, const std::atomic<bool>& isStopping)
        : folders_(folders), arrays_(arrays), isStopping_(isStopping) {}

    // Gives why it failed, if it did.
    std::optional<std::string> remove(const Leftover& leftover) {
        Job job;
        job.folder = leftover.folder;
        job.account = leftover.account;
        try {
            folders_.confirm(job);
            UserAccess& owner = folders_.as(job.account);
            if (leftover.isSweep) removeParts(owner, job.folder);
            arrays_.barTasksOf(Path(job.folder).filename(), owner);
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
    const MergedArrays& arrays_;
    const std::atomic<bool>& isStopping_;
    std::map<Path, std::unordered_map<std::string, Strings>> partsBySweep_;  // so that a folder is listed once
};

const Job& recordOf(const JobPtr& job) {
    return *job;
}

const Leftover& recordOf(const Leftover& leftover) {
    return leftover;
}

}  // namespace

JobRemover::JobRemover(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs,
                       JobDocuments& documents, JobFolders& folders, const MergedArrays& arrays)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      documents_(documents),
      folders_(folders),
      arrays_(arrays) {
    jobs.subscribe(JobTopic::AwaitsRemoval, [this](const std::vector<JobPtr>& deleted) {
        const Lock lock(mutex_);
        keepForNextStep(deleted);
        task_.wake();
    });
    folders.whenRemade([this](const Leftover& leftover) {
        const Lock lock(mutex_);
        remade_.push_back(leftover);
        task_.wake();
    });
}

void JobRemover::keepForNextStep(const std::vector<JobPtr>& jobs) {
    for (const JobPtr& job : jobs) deleted_[job->id] = job;
}

int64_t JobRemover::underWay() const {
    const Lock lock(mutex_);
    return std::ssize(underWay_);
}

void JobRemover::step() {
    Lock lock(mutex_);
    std::vector<JobPtr> deleted;
    for (auto& [id, job] : std::exchange(deleted_, {})) deleted.push_back(std::move(job));
    // A removal that is under way may already have passed the folder, so its leftover waits for that to end.
    std::vector<Leftover> remade;
    for (Leftover& each : std::exchange(remade_, {})) {
        (underWay_.contains(each.folder) ? remade_ : remade).push_back(std::move(each));
    }
    lock.unlock();
    std::erase_if(deleted, [&](const JobPtr& job) { return jobs_.find(job->id) == nullptr; });
    remove(deleted);
    remove(remade);
}

void JobRemover::remove(const std::vector<JobPtr>& ended) {
    std::vector<JobPtr> free;
    std::vector<JobPtr> needed;
    for (const JobPtr& job : ended) (jobs_.isNeeded(job->id) ? needed : free).push_back(job);
    postByAccount(free);

    // Retention comes back to the others by itself.
    std::erase_if(needed, [](const JobPtr& job) { return !job->isDeleting; });
    const Lock lock(mutex_);
    keepForNextStep(needed);
}

void JobRemover::remove(const std::vector<Leftover>& leftovers) {
    postByAccount(leftovers);
}

template <class Item>
void JobRemover::postByAccount(const std::vector<Item>& items) {
    std::map<std::string, std::vector<Item>> byAccount;
    Lock lock(mutex_);
    for (const Item& item : items) {
        if (underWay_.insert(recordOf(item).folder).second) {
            byAccount[recordOf(item).account].push_back(item);
        } else if constexpr (std::is_same_v<Item, JobPtr>) {
            // What is under way may be only a leftover's removal, which would not take the job's record with it.
            if (item->isDeleting) keepForNextStep({item});
        }
    }
    lock.unlock();

    for (auto& [account, own] : byAccount) {
        folders_.post(account, "remove", [this, own = std::move(own)] {
            bool hasFailed = false;
            try {
                removeOfOneAccount(own);
            } catch (const std::exception& error) {
                log::warning("cannot remove jobs of {} yet: {}", recordOf(own.front()).account, error.what());
                hasFailed = true;
            }
            const Lock again(mutex_);
            for (const Item& item : own) underWay_.erase(recordOf(item).folder);
            if constexpr (std::is_same_v<Item, JobPtr>) {
                if (hasFailed) keepForNextStep(own);
            }
            if (!hasFailed && !remade_.empty()) task_.wake();
        });
    }
}

// What the record needs is only in the job's document, which goes with the job.
void JobRemover::recordUsageOfOldJobs(const std::vector<JobPtr>& jobs) {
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

void JobRemover::removeOfOneAccount(const std::vector<JobPtr>& jobs) {
    constexpr int64_t kRemovedTogether = 1000;
    FolderRemover remover(folders_, arrays_, isStopping_);
    std::vector<JobPtr> done;
    std::vector<Leftover> left;
    int64_t records = 0;
    const auto forgetDone = [&] {
        Strings ids;
        for (const JobPtr& job : done) ids.push_back(job->id);
        if (!left.empty()) store_.saveLeftovers(std::exchange(left, {}), {});
        jobs_.remove(ids);
        for (const JobPtr& job : std::exchange(done, {}))
            log::info("activity {}: removed {}", job->id, job->isDeleting ? "on request" : "after its retention");
        records = 0;
    };
    recordUsageOfOldJobs(jobs);
    for (const JobPtr& job : jobs) {
        const Leftover folder = Leftover::of(*job, clock_.time());
        const std::optional<std::string> failure = remover.remove(folder);
        if (isStopping_) break;
        if (failure) log::warning("activity {}: its folder is left for later: {}", job->id, *failure);
        if (failure) left.push_back(folder);
        done.push_back(job);
        records += 1 + job->size;
        if (records >= kRemovedTogether) forgetDone();
    }
    forgetDone();
}

void JobRemover::removeOfOneAccount(const std::vector<Leftover>& leftovers) {
    FolderRemover remover(folders_, arrays_, isStopping_);
    Strings settled;
    for (const Leftover& leftover : leftovers) {
        const std::optional<std::string> failure = remover.remove(leftover);
        if (isStopping_) break;
        if (failure && clock_.time() - leftover.since < settings_.giveUpAfter) continue;
        if (failure) log::warning("{} cannot be removed, and is left to the site: {}", leftover.folder, *failure);
        settled.push_back(leftover.folder);
    }
    if (!settled.empty()) store_.saveLeftovers({}, settled);
}

}  // namespace gridgate
