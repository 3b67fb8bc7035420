#include "service/staging/uploads.h"

#include "backends/site_rules.h"
#include "model/sweep_id.h"

namespace gridgate {
namespace {

bool isFile(Actor& owner, const ConfinedPath& path) {
    try {
        return static_cast<bool>(owner.openInside(path));
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) throw;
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
    for (const JobPtr& job : context.jobs.awaitingFiles(Time::max())) touched_.insert(job->id);
}

void UploadWatch::touch(const JobPtr& job) {
    if (!job->isSweep() && job->subState != SubState::AwaitingFiles) return;
    const std::lock_guard lock(mutex_);
    touched_.insert(job->id);
    context_.awaiting.nudge();
}

void UploadWatch::step() {
    std::unique_lock lock(mutex_);
    const std::set<std::string> touched = std::exchange(touched_, {});
    lock.unlock();
    std::set<std::string> ids;
    for (const std::string& id : touched) {
        if (const JobPtr job = context_.jobs.find(id)) std::ranges::move(partsOf(*job), std::inserter(ids, ids.end()));
    }
    const Time lastOverdue = context_.now() - context_.settings.staging.uploadWait - Seconds(1);
    for (const JobPtr& job : context_.jobs.awaitingFiles(lastOverdue)) ids.insert(job->id);

    std::vector<JobChange> changes;
    std::map<Path, bool> seen;
    Strings again;
    for (const std::string& id : ids) {
        const JobPtr job = context_.jobs.find(id);
        if (!job || job->subState != SubState::AwaitingFiles) continue;
        if (std::optional<JobChange> change = look(*job, job->accepted <= lastOverdue, seen)) {
            changes.push_back(std::move(*change));
        } else {
            again.push_back(id);
        }
    }
    try {
        context_.jobs.apply(changes);
    } catch (const Error&) {
        again.assign(ids.begin(), ids.end());
    }
    if (!changes.empty()) {
        for (Routine* next : {&context_.staging, &context_.dispatching}) next->nudge();
    }
    lock.lock();
    touched_.insert(again.begin(), again.end());
}

// Nothing if it cannot be told just now. `seen` spares a sweep's members from each looking for the same files.
std::optional<JobChange> UploadWatch::look(const Job& job, bool isOverdue, std::map<Path, bool>& seen) const {
    const auto isThere = [&](const ConfinedPath& path) {
        const Path whole = path.folder / path.relative;
        if (!seen.contains(whole)) seen.emplace(whole, isFile(context_.system.as(job.account), path));
        return seen.at(whole);
    };
    try {
        const std::vector<StagedFile> files = stagedFilesOf(context_, job);
        // Files mostly come in order, so the last is the likeliest to be missing.
        const auto missing = std::find_if(files.rbegin(), files.rend(), [&](const StagedFile& each) {
            return each.isUploaded && !(job.isMember() && isThere(sweepsUpload(job, each))) &&
                   !isThere({JobPaths{job.folder}.work(), each.path});
        });
        if (missing == files.rend()) return JobChange{job.id, event::FilesArrived{}};
        const std::string name = excerpt(missing->path, 200);
        if (!isOverdue)
            return JobChange{job.id, event::StagingNoted{job.subState, "waiting for the upload of " + name}};
        const std::string limit = readable(context_.settings.staging.uploadWait);
        return JobChange{job.id,
                         event::Ended{Outcome::StagingFailed,
                                      fmt::format("{} was not uploaded within {} (staging.upload_wait)", name, limit)}};
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) return std::nullopt;
        return JobChange{job.id, event::Ended{Outcome::StagingFailed, error.what()}};
    }
}

}  // namespace gridgate
