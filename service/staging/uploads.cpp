#include "service/staging/uploads.h"

#include "service/folders/unstarted.h"
#include "service/staging/transfer_task.h"

namespace gridgate {
namespace {

bool isFile(UserAccess& owner, const ConfinedPath& path) {
    try {
        owner.factsInside(path);
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Invalid) throw;
        return false;
    }
}

}  // namespace

UploadWatch::UploadWatch(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
                         JobFolders& folders)
    : settings_(settings), clock_(clock), jobs_(jobs), documents_(documents), folders_(folders) {
    lookSoonAt(jobs.awaitingFiles(Time::max()));  // an upload may have ended just before the service did
    jobs.subscribe(JobTopic::AwaitsUploads, [this](const std::vector<JobPtr>& added) { lookSoonAt(added); });
}

void UploadWatch::lookSoonAt(const std::vector<JobPtr>& jobs) {
    const Lock lock(mutex_);
    for (const JobPtr& job : jobs) touched_.insert(job->wholeId());
    task_.wake();
}

void UploadWatch::noteUpload(const JobPtr& job) {
    if (!job->isSweep() && job->subState != SubState::AwaitingFiles) return;
    const Lock lock(mutex_);
    touched_.insert(job->id);
    task_.wake();
}

void UploadWatch::step() {
    const Time lastOverdue = clock_.time() - settings_.staging.uploadWait - Seconds(1);
    std::set<std::string> ids;
    for (const JobPtr& job : jobs_.awaitingFiles(lastOverdue)) ids.insert(job->wholeId());

    Lock lock(mutex_);
    touched_.merge(ids);
    std::vector<JobPtr> due;
    std::erase_if(touched_, [&](const std::string& id) REQUIRES(mutex_) {
        const JobPtr job = jobs_.find(id);
        if (!job) faults_.erase(id);
        const bool isInBackoff = faults_.contains(id) && !faults_.at(id).isDue(clock_.steadyNow());
        if (job && (isInBackoff || !busy_.insert(id).second)) return false;
        if (job) due.push_back(job);
        return true;
    });
    lock.unlock();
    for (const JobPtr& job : due) folders_.post(*job, [=, this] { lookAt(job, lastOverdue); });
}

void UploadWatch::lookAt(const JobPtr& whole, Time lastOverdue) {
    const std::string& id = whole->id;
    Lock lock(mutex_);
    const bool givesUp = faults_.contains(id) && faults_.at(id).lasted() >= settings_.giveUpAfter;
    lock.unlock();
    std::optional<std::string> fault;
    try {
        fault = lookAtAll(*whole, lastOverdue, givesUp);
    } catch (const std::exception& error) {
        fault = error.what();
    }
    lock.lock();
    busy_.erase(id);
    if (touched_.contains(id)) task_.wake();
    if (!fault) faults_.erase(id);
    if (fault) faults_[id].noteFailure(clock_.steadyNow());
    if (fault) touched_.insert(id);
}

std::optional<std::string> UploadWatch::lookAtAll(const Job& whole, Time lastOverdue, bool givesUp) const {
    std::vector<JobChange> changes;
    std::map<Path, bool> seen;
    std::optional<std::string> fault;
    for (const std::string& id : partsOf(whole)) {
        const JobPtr job = jobs_.find(id);
        if (!job || job->subState != SubState::AwaitingFiles) continue;
        try {
            if (!fault) changes.push_back({id, look(*job, job->accepted <= lastOverdue, seen)});
        } catch (const Error& error) {
            fault = folders_.blame(*job, error).reason;
        }
        if (fault && !givesUp)
            changes.push_back({id, event::StagingNoted{job->subState, "cannot look for its files: " + *fault, true}});
        if (fault && givesUp)
            changes.push_back(
                {id, endUnstarted(folders_, *job, {Outcome::NotRun, givenUpFor(settings_.giveUpAfter, *fault)})});
    }
    jobs_.apply(changes);
    return fault;
}

// `seen` spares a sweep's members from each looking for the same files.
JobEvent UploadWatch::look(const Job& job, bool isOverdue, std::map<Path, bool>& seen) const {
    const auto isThere = [&](const ConfinedPath& path) {
        const Path whole = path.folder / path.relative;
        if (!seen.contains(whole)) seen.emplace(whole, isFile(folders_.as(job.account), path));
        return seen.at(whole);
    };
    if (seen.empty()) folders_.confirm(job);
    const std::vector<StagedFile> files = documents_.stagedFilesOf(job);
    // Files mostly come in order, so the last is the likeliest to be missing.
    const auto missing = std::find_if(files.rbegin(), files.rend(), [&](const StagedFile& each) {
        return each.isUploaded && !(job.isMember() && isThere(sweepsUpload(job, each))) &&
               !isThere({JobPaths{job.folder}.work(), each.path});
    });
    if (missing == files.rend()) return event::FilesArrived{};
    const std::string name = excerpt(missing->path, 200);
    if (!isOverdue) return event::StagingNoted{job.subState, "waiting for the upload of " + name};
    folders_.checkAccount(job);
    const std::string limit = readable(settings_.staging.uploadWait);
    return endUnstarted(
        folders_, job,
        {Outcome::StagingFailed, fmt::format("{} was not uploaded within {} (staging.upload_wait)", name, limit)});
}

}  // namespace gridgate
