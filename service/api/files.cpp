#include "service/api/files.h"

#include "service/control/job_control.h"
#include "service/folders/job_output.h"
#include "service/intake/intake.h"
#include "service/staging/uploads.h"

namespace gridgate::api {

JobPtr Files::visibleJob(const Caller& caller, const std::string& id) const {
    JobPtr job = jobs_.findFor(caller, id);
    if (!job) throw unknownActivity(id);
    return job;
}

UserFile Files::open(Call& call, const std::string& id, const std::string& path) const {
    return call.perform(Operation::ReadFile, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        return UserFile(folders_.as(job->account), {JobPaths{job->folder}.work(), path});
    });
}

FolderListing Files::list(Call& call, const std::string& id, const std::string& path) const {
    return call.perform(Operation::ReadFile, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        return FolderListing{folders_.as(job->account).listInside({JobPaths{job->folder}.work(), path})};
    });
}

std::optional<UserFile> Files::openUnlessFolder(Call& call, const std::string& id, const std::string& path) const {
    return call.perform(Operation::ReadFile, [&](const Caller& caller) -> std::optional<UserFile> {
        const JobPtr job = visibleJob(caller, id);
        const ConfinedPath place{JobPaths{job->folder}.work(), path};
        UserAccess& owner = folders_.as(job->account);
        try {
            if (!path.empty()) return UserFile(owner, place);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::Invalid) throw;
            const auto isIt = [&](const FileEntry& each) {
                return each.type == FileType::folder && each.name == place.relative.filename();
            };
            if (std::ranges::none_of(owner.listInside({place.folder, place.relative.parent_path()}), isIt)) throw;
        }
        return std::nullopt;
    });
}

std::unique_ptr<Archive> Files::archive(Call& call, const std::string& id, const std::string& path) const {
    return call.perform(Operation::ReadFile, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        return std::make_unique<Archive>(folders_.as(job->account), ConfinedPath{JobPaths{job->folder}.work(), path});
    });
}

void Files::remove(Call& call, const std::string& id, const std::string& path) const {
    call.perform(Operation::DeleteFile, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        folders_.as(job->account).removeInside({JobPaths{job->folder}.work(), path});
    });
}

UserFile Files::output(Call& call, const std::string& id, Stream stream) const {
    return call.perform(Operation::ReadOutput, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        if (job->isSweep()) {
            fail(ErrorKind::Invalid, "{} is a sweep, and has no output; name a member, from {} to {}", id,
                 MemberId{id, numbersOf(*job).first()}.text(), MemberId{id, numbersOf(*job).last()}.text());
        }
        return output_.open(*job, stream);
    });
}

std::variant<UserFile, std::string> Files::script(Call& call, const std::string& id) const {
    return call.perform(Operation::ReadScript, [&](const Caller& caller) -> std::variant<UserFile, std::string> {
        const JobPtr job = visibleJob(caller, id);
        const JobPaths paths{job->folder};
        try {
            if (job->attempted)
                return UserFile(folders_.as(job->account), {paths.control(), paths.script().filename()});
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotFound) throw;
        }
        return intake_.preview(*job);
    });
}

std::unique_ptr<Upload> Files::beginUpload(Call& call, const std::string& id, const UploadRequest& request) const {
    return call.perform(Operation::UploadFile, [&](const Caller& caller) {
        const JobPtr job = visibleJob(caller, id);
        if (job->isDeleting) throw wrongState(*job, "given files", "it is being deleted");
        if (job->subState != SubState::AwaitingFiles) caller.require(Right::Modify);
        folders_.makeFolderOf(*job);
        return Upload::begin(folders_.as(job->account), JobPaths{job->folder}.work(), request,
                             settings_.staging.maxSize.get(), [this, job] { uploads_.noteUpload(job); });
    });
}

}  // namespace gridgate::api
