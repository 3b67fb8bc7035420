#include "service/staging/uploads.h"

#include "backends/site_rules.h"
#include "model/sweep_id.h"
#include "service/core/unstarted.h"

namespace gridgate {
namespace {

bool isFile(Actor& owner, const ConfinedPath& path) {
    try {
        owner.factsInside(path);
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound && error.kind() != ErrorKind::Invalid) throw;
        return false;
    }
}

}  // namespace

std::vector<StagedFile> stagedFilesOf(const Context& context, const Job& job) {
    JobRequest request = context.documents.requestOf(job);
    placeStagedFiles(request, context.settings);
    return std::move(request.staging);
}

ConfinedPath sweepsUpload(const Job& member, const StagedFile& staged) {
    return {JobPaths{Path(member.folder).replace_filename(sweepOf(member.id))}.work(), staged.file.text};
}

// An upload may have ended just before the service did.
UploadWatch::UploadWatch(const Context& context) : context_(context) {
    for (const JobPtr& job : context.jobs.awaitingFiles(Time::max()))
        touched_.insert(job->isMember() ? sweepOf(job->id) : job->id);
}

void UploadWatch::touch(const JobPtr& job) {
    if (!job->isSweep() && job->subState != SubState::AwaitingFiles) return;
    const std::lock_guard lock(mutex_);
    touched_.insert(job->id);
    context_.awaiting.nudge();
}

void UploadWatch::step() {
    const Time lastOverdue = context_.now() - context_.settings.staging.uploadWait - Seconds(1);
    std::set<std::string> ids;
    for (const JobPtr& job : context_.jobs.awaitingFiles(lastOverdue))
        ids.insert(job->isMember() ? sweepOf(job->id) : job->id);

    std::unique_lock lock(mutex_);
    touched_.merge(ids);
    std::vector<JobPtr> due;
    std::erase_if(touched_, [&](const std::string& id) {
        const JobPtr job = context_.jobs.find(id);
        if (!job) faults_.erase(id);
        const bool isResting = faults_.contains(id) && !faults_.at(id).isDue(context_.system.steadyNow());
        if (job && (isResting || !busy_.insert(id).second)) return false;
        if (job) due.push_back(job);
        return true;
    });
    lock.unlock();
    for (const JobPtr& job : due)
        context_.folderWork.post(job->account, groupOf(*job), [=, this] { lookAt(job, lastOverdue); });
}

void UploadWatch::lookAt(const JobPtr& whole, Time lastOverdue) {
    const std::string& id = whole->id;
    std::unique_lock lock(mutex_);
    const bool givesUp = faults_.contains(id) && faults_.at(id).lasted() >= context_.settings.giveUpAfter;
    lock.unlock();
    std::optional<std::string> fault;
    try {
        fault = lookAtAll(*whole, lastOverdue, givesUp);
    } catch (const std::exception& error) {
        fault = error.what();
    }
    lock.lock();
    busy_.erase(id);
    if (touched_.contains(id)) context_.awaiting.nudge();
    if (!fault) faults_.erase(id);
    if (fault) faults_[id].noteFailure(context_.system.steadyNow());
    if (fault) touched_.insert(id);
}

std::optional<std::string> UploadWatch::lookAtAll(const Job& whole, Time lastOverdue, bool givesUp) const {
    std::vector<JobChange> changes;
    std::map<Path, bool> seen;
    std::optional<std::string> fault;
    for (const std::string& id : partsOf(whole)) {
        const JobPtr job = context_.jobs.find(id);
        if (!job || job->subState != SubState::AwaitingFiles) continue;
        try {
            if (!fault) changes.push_back({id, look(*job, job->accepted <= lastOverdue, seen)});
        } catch (const Error& error) {
            fault = context_.share.blame(*job, error).reason;
        }
        if (fault && !givesUp)
            changes.push_back({id, event::StagingNoted{job->subState, "cannot look for its files: " + *fault, true}});
        if (fault && givesUp)
            changes.push_back({id, endUnstarted(context_, *job,
                                                {Outcome::NotRun, givenUpFor(context_.settings.giveUpAfter, *fault)})});
    }
    context_.jobs.apply(changes);
    for (Routine* next : {&context_.staging, &context_.dispatching}) next->nudge();
    return fault;
}

// `seen` spares a sweep's members from each looking for the same files.
JobEvent UploadWatch::look(const Job& job, bool isOverdue, std::map<Path, bool>& seen) const {
    const auto isThere = [&](const ConfinedPath& path) {
        const Path whole = path.folder / path.relative;
        if (!seen.contains(whole)) seen.emplace(whole, isFile(context_.system.as(job.account), path));
        return seen.at(whole);
    };
    if (seen.empty()) context_.share.confirm(job);
    const std::vector<StagedFile> files = stagedFilesOf(context_, job);
    // Files mostly come in order, so the last is the likeliest to be missing.
    const auto missing = std::find_if(files.rbegin(), files.rend(), [&](const StagedFile& each) {
        return each.isUploaded && !(job.isMember() && isThere(sweepsUpload(job, each))) &&
               !isThere({JobPaths{job.folder}.work(), each.path});
    });
    if (missing == files.rend()) return event::FilesArrived{};
    const std::string name = excerpt(missing->path, 200);
    if (!isOverdue) return event::StagingNoted{job.subState, "waiting for the upload of " + name};
    context_.share.checkAccount(job);
    const std::string limit = readable(context_.settings.staging.uploadWait);
    return endUnstarted(
        context_, job,
        {Outcome::StagingFailed, fmt::format("{} was not uploaded within {} (staging.upload_wait)", name, limit)});
}

}  // namespace gridgate
