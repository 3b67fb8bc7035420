#include "service/web/file_routes.h"

#include "backends/translation.h"
#include "model/json.h"
#include "model/sweep_id.h"
#include "service/core/job_output.h"
#include "service/web/upload.h"

namespace gridgate {
namespace {

JobPtr knownJob(const Context& context, const Caller& caller, const std::string& id) {
    JobPtr job = context.jobSeenBy(caller, id);
    if (!job) failUnknownActivity(id);
    return job;
}

http::Response fileResponse(const UserFile& file) {
    return {.contentType = "application/octet-stream",
            .file = file,
            .fileEnd = file.facts().size,
            .version = file.facts().version};
}

}  // namespace

http::Response errorResponse(int status, const std::string& message) {
    return {status, http::kJsonType, Json{{"Error", toJson(message)}}.dump() + "\n"};
}

http::Response getJobFile(const Context& context, const Caller& caller, const std::string& id,
                          const std::string& path) {
    const JobPtr job = knownJob(context, caller, id);
    Actor& owner = context.system.as(job->account);
    const ConfinedPath place{JobPaths{job->folder}.work(), path};
    if (!path.empty() && !path.ends_with('/')) return fileResponse({owner, place});
    return {.contentType = http::kJsonType, .body = toJsonText(FolderListing{owner.listInside(place)})};
}

http::Response putJobFile(Core& core, const Caller& caller, const std::string& id, const std::string& path,
                          const http::Request& request) {
    const Context& context = core.context();
    caller.require(Right::Upload);
    const JobPtr job = knownJob(context, caller, id);
    if (job->subState != SubState::AwaitingFiles) caller.require(Right::Modify);

    context.share.makeFolderOf(*job);
    const UploadResult result = receiveUpload(context.system.as(job->account), {JobPaths{job->folder}.work(), path},
                                              request, context.settings.staging.maxSize);
    if (result == UploadResult::Gap)
        return errorResponse(416, "this piece would leave a gap; send the pieces in order, from the first");
    if (result == UploadResult::Whole) core.uploads().touch(job);
    return {.status = result == UploadResult::Whole ? 201 : 202};
}

http::Response getJobStream(const Context& context, const Caller& caller, const std::string& id, Stream stream) {
    const JobPtr job = knownJob(context, caller, id);
    if (job->isSweep())
        fail(ErrorKind::Invalid, "{0} is a sweep, and has no output; name a member, from {0}_1 to {0}_{1}", id,
             job->size);
    return fileResponse(openOutput(context, *job, stream));
}

http::Response getJobScript(const Context& context, const Caller& caller, const std::string& id) {
    JobPtr job = knownJob(context, caller, id);
    const JobPaths paths{job->folder};
    Actor& owner = context.system.as(job->account);
    try {
        if (job->attempted) return fileResponse({owner, {paths.control(), paths.script().filename()}});
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
    }
    const std::string heading = job->isSweep() ? sweepHeading(job->size) : "";
    if (job->isSweep()) job = knownJob(context, caller, memberId(id, 1));
    return {.body = heading + previewJob(context.documents.requestOf(*job), owner.account(), context.knownHosts(),
                                         context.settings, context.backend.translator())};
}

}  // namespace gridgate
