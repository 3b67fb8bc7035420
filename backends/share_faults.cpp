#include "backends/share_faults.h"

namespace gridgate {
namespace {

// A marker that may not be read is of no use, but no fault either.
bool hasMarker(UserAccess& reader, const Path& folder) {
    try {
        return reader.read(folder / kShareMarker).has_value();
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::Invalid) throw;
        return false;
    }
}

}  // namespace

ShareMark findShareMark(System& system, const Path& jobsDir, const std::string& account) {
    if (hasMarker(system.asObserver(), jobsDir)) return ShareMark::InJobsDir;
    return !account.empty() && hasMarker(system.as(account), jobsDir / account) ? ShareMark::InAccountFolder
                                                                                : ShareMark::None;
}

Error shareIsMissing(const Path& jobsDir) {
    return {
        ErrorKind::Unavailable,
        Problem{fmt::format("jobs_dir has lost the file {}, so its share does not seem to be mounted; if it was "
                            "emptied on purpose, make that file again, or where root is squashed, an account's folder",
                            (jobsDir / kShareMarker).native())}};
}

void tryAccountFolder(System& system, const Path& jobsDir, const std::string& account) {
    try {
        system.as(account).tryWriting(jobsDir / account);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotFound) throw;
        system.makeAccountFolder(jobsDir, account);
        system.as(account).tryWriting(jobsDir / account);
    }
}

void checkAccountFolder(System& system, const Path& jobsDir, const std::string& account) {
    const ShareMark mark = findShareMark(system, jobsDir, account);
    if (mark == ShareMark::None) throw shareIsMissing(jobsDir);
    if (mark == ShareMark::InJobsDir) return tryAccountFolder(system, jobsDir, account);
    // The folder was there just now. If it has gone with the share, root must not make one in the bare mount point.
    system.as(account).tryWriting(jobsDir / account);
}

Status blameJobFolder(const Error& error) {
    const bool isOwnersDoing = error.kind() == ErrorKind::Invalid || error.kind() == ErrorKind::NotFound;
    return {isOwnersDoing ? Verdict::Refused : Verdict::TryAgain, error.what(), Scope::Job};
}

}  // namespace gridgate
