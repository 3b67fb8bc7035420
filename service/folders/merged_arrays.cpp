#include "service/folders/merged_arrays.h"

#include "system/log.h"
#include "system/random.h"

namespace gridgate {

MergedArrays::MergedArrays(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs,
                           Backend& backend, JobFolders& folders)
    : settings_(settings), clock_(clock), store_(store), jobs_(jobs), backend_(backend), folders_(folders) {
    backend.renameTagsWith([this](Backend::Jobs& listing) { rename(listing); });
    std::vector<MergedArray> stored = store.loadArrays();
    const Lock lock(mutex_);
    for (MergedArray& each : stored) enter(std::make_shared<const MergedArray>(std::move(each)), {});
}

void MergedArrays::enter(std::shared_ptr<const MergedArray> stored, std::weak_ptr<const void> inUse) {
    int64_t task = 0;
    for (const std::string& job : stored->jobs) tasks_.emplace(job, MemberId{stored->id, ++task});
    const std::string id = stored->id;
    arrays_.emplace(id, Array{std::move(stored), std::move(inUse)});
}

std::shared_ptr<const void> MergedArrays::add(Launch& array) {
    const std::string id = randomHex(8);
    array.id = ArrayTag{id, 1, 1, std::ssize(array.tasks)}.text();
    array.paths.root.replace_filename(array.id);
    MergedArray stored{id, array.paths.root, array.account.name};
    for (const Launch& task : array.tasks) stored.jobs.push_back(task.id);
    store_.saveArray(stored);

    std::shared_ptr<const void> inUse = std::make_shared<bool>();
    const Lock lock(mutex_);
    enter(std::make_shared<const MergedArray>(std::move(stored)), inUse);
    return inUse;
}

void MergedArrays::rename(Backend::Jobs& listing) const {
    const Lock lock(mutex_);
    for (SchedulerJob& listed : listing) {
        const std::optional<MemberId> task = MemberId::parse(listed.tag);
        const auto array = task ? arrays_.find(task->sweep) : arrays_.end();
        if (array == arrays_.end()) continue;
        const Strings& jobs = array->second.stored->jobs;
        if (task->number >= 1 && task->number <= std::ssize(jobs)) listed.tag = jobs[task->number - 1];
    }
}

void MergedArrays::barTasksOf(const std::string& job, UserAccess& owner) const {
    std::vector<std::pair<JobPaths, int64_t>> tasks;
    Lock lock(mutex_);
    for (auto [at, end] = tasks_.equal_range(job); at != end; ++at)
        tasks.emplace_back(JobPaths{arrays_.at(at->second.sweep).stored->folder}, at->second.number);
    lock.unlock();
    for (const auto& [array, task] : tasks) JobFolder(owner, array).barTask(task);
}

void MergedArrays::step() {
    std::vector<Array> due;
    Lock lock(mutex_);
    for (const auto& [id, array] : arrays_) {
        if (array.inUse.expired() && array.nextTry <= clock_.steadyNow()) due.push_back(array);
    }
    lock.unlock();

    for (Array& array : due) {
        const MergedArray& stored = *array.stored;
        for (; array.jobsPast < stored.jobs.size(); ++array.jobsPast) {
            if (const JobPtr job = jobs_.find(stored.jobs[array.jobsPast]); job && !job->isPastScheduler()) break;
        }
        const auto removing = array.jobsPast == stored.jobs.size() ? std::make_shared<bool>() : nullptr;
        array.inUse = removing;
        lock.lock();
        arrays_.at(stored.id) = array;
        lock.unlock();
        if (removing) folders_.post(stored.account, "remove", [this, array, removing] { remove(array); });
    }
}

void MergedArrays::remove(const Array& array) {
    constexpr Seconds kPauseAfterAFailure(60);
    const MergedArray& stored = *array.stored;
    Job place;
    place.folder = stored.folder;
    place.account = stored.account;
    try {
        folders_.confirm(place);
        folders_.of(place).removeArray();
    } catch (const Error& error) {
        const Moment now = clock_.steadyNow();
        const Lock lock(mutex_);
        Array& own = arrays_.at(stored.id);
        own.failingSince = array.failingSince.value_or(now);
        own.nextTry = now + kPauseAfterAFailure;
        if (now - array.failingSince.value_or(now) < settings_.giveUpAfter) return;
        log::warning("{} cannot be removed, and is left to the site: {}", stored.folder, error.what());
    }
    const Tombstone tombstone{stored.id, stored.account, clock_.time()};
    store_.replaceArray(tombstone);
    jobs_.tombstones().add({tombstone});

    const Lock lock(mutex_);
    for (const std::string& job : stored.jobs) {
        auto [at, end] = tasks_.equal_range(job);
        tasks_.erase(std::find_if(at, end, [&](const auto& task) { return task.second.sweep == stored.id; }));
    }
    arrays_.erase(stored.id);
}

}  // namespace gridgate
