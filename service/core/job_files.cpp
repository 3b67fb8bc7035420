#include "service/core/job_files.h"

#include "backends/site_rules.h"
#include "jsdl/job_definition.h"
#include "service/core/intake.h"
#include "service/core/job_control.h"

namespace gridgate {
namespace {

JobPtr knownJob(const Context& context, const Caller& caller, const std::string& id) {
    JobPtr job = context.jobSeenBy(caller, id);
    if (!job) failUnknownActivity(id);
    return job;
}

}  // namespace

Descriptor openJobFile(const Context& context, const Caller& caller, const std::string& id, const Path& path) {
    const JobPtr job = knownJob(context, caller, id);
    return context.system.as(job->account).openInside(JobPaths{job->folder}.work(), path);
}

Descriptor openJobStream(const Context& context, const Caller& caller, const std::string& id, Stream stream) {
    const JobPtr job = knownJob(context, caller, id);
    JobRequest request = jsdl::read(storedDefinition(context, *job), context.settings.ignoredNamespaces);
    resolveFileSystems(request, context.settings);
    const JobPaths paths{job->folder};
    const Path file = paths.file(stream, request.program).lexically_normal();
    if (stream == Stream::Error && file == paths.file(Stream::Output, request.program).lexically_normal()) {
        return Descriptor();
    }
    const Path relative = file.lexically_relative(paths.work().lexically_normal());
    if (*relative.begin() == "..") {
        fail(ErrorKind::Invalid, "the job writes this to {}, outside its folder, so gridgate does not serve it",
             file.native());
    }
    try {
        return openJobFile(context, caller, id, relative);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        return Descriptor();
    }
}

}  // namespace gridgate
