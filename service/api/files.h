// The operations on a job's files. See api.h.
//
// Files are reached with the rights of the job's account, and no path leads out of the job's work folder. Each
// operation throws an UnknownActivity Error for a job that the caller may not see, and an Unavailable one if the share
// fails.
#pragma once

#include "backends/job_folder.h"
#include "config/settings.h"
#include "service/api/archive.h"
#include "service/api/call.h"
#include "service/api/upload.h"

namespace gridgate {
class Intake;
class JobFolders;
class JobOutput;
class JobTable;
class UploadWatch;
}  // namespace gridgate

namespace gridgate::api {

class Files {
public:
    Files(const Settings& settings, const JobTable& jobs, JobFolders& folders, const JobOutput& output, Intake& intake,
          UploadWatch& uploads)
        : settings_(settings), jobs_(jobs), folders_(folders), output_(output), intake_(intake), uploads_(uploads) {}

    // `path` is relative to the job's work folder. Both throw a NotFound Error if nothing is there.
    UserFile open(Call& call, const std::string& id, const std::string& path) const;
    FolderListing list(Call& call, const std::string& id, const std::string& path) const;

    // For a path that may name either.
    std::optional<UserFile> openUnlessFolder(Call& call, const std::string& id, const std::string& path) const;

    // The folder at `path` with all below it. It throws at once if that folder cannot be listed.
    std::unique_ptr<Archive> archive(Call& call, const std::string& id, const std::string& path) const;

    // Of a file, a link or an empty folder. Throws a NotFound Error if nothing is there.
    void remove(Call& call, const std::string& id, const std::string& path) const;

    // The job's output or errors so far. A sweep has none, and is refused.
    UserFile output(Call& call, const std::string& id, Stream stream) const;

    // The script that was submitted. For a job that has no script of its own, the text that it translates to.
    std::variant<UserFile, std::string> script(Call& call, const std::string& id) const;

    // Checks all that can be checked before any byte has come. Writing into a job that no longer awaits files also
    // needs the right to modify it. Gives null for a piece that would leave a gap.
    std::unique_ptr<Upload> beginUpload(Call& call, const std::string& id, const UploadRequest& request) const;

private:
    JobPtr visibleJob(const Caller& caller, const std::string& id) const;

    const Settings& settings_;
    const JobTable& jobs_;
    JobFolders& folders_;
    const JobOutput& output_;
    Intake& intake_;
    UploadWatch& uploads_;
};

}  // namespace gridgate::api
