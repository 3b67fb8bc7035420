// The one way to the clock, to commands and to users' files, so that tests can stop time and inject faults.
// Threads may share these objects. A failure is an Error that names the path and the cause. For a file, its kind is
// NotFound, Invalid for what the file's owner may have caused, or Unavailable for a fault of the disk or share.
#pragma once

#include <filesystem>
#include <optional>

#include "model/account.h"
#include "model/time.h"
#include "system/command.h"
#include "system/confined.h"
#include "system/session.h"

namespace gridgate {

using Path = std::filesystem::path;

// The name of an empty file by which jobs_dir is told from an empty mount point.
constexpr const char* kShareMarker = ".gridgate";

// Acts with one account's rights. What it makes is for that account's eyes only.
class UserAccess {
public:
    virtual ~UserAccess() = default;

    virtual Account account() = 0;

    virtual CommandOutput run(const Command& command) = 0;

    // Makes missing parents too.
    virtual void makeFolder(const Path& path) = 0;

    // Replaces the file in one step, and returns when it is on disk.
    virtual void write(const Path& path, std::string_view text) = 0;

    // These three give nothing if the path does not exist. Only a regular file is read, and only its first 16 MiB.
    virtual std::optional<std::string> read(const Path& path) = 0;
    virtual std::optional<std::string> readLink(const Path& path) = 0;
    virtual Strings list(const Path& folder) = 0;

    // False if the path exists already. Atomic, on NFS too.
    virtual bool makeLink(const Path& path, const std::string& target) = 0;

    // Makes the file if it is missing, and fails unless it can be appended to.
    virtual void touch(const Path& path) = 0;

    // Writes a small file in the folder and removes it again. Fails with NotFound if the folder is missing, unless it
    // could be made.
    virtual void tryWriting(const Path& folder) = 0;
    virtual DiskSpace spaceIn(const Path& folder) = 0;

    // See confined.h. No descriptor is handed out, since a thread that used or closed one could hang with the share.
    virtual FileFacts factsInside(const ConfinedPath& path) = 0;
    virtual std::string readInside(const ConfinedPath& path, const FileFacts& file, int64_t offset, int64_t size) = 0;
    virtual std::vector<FileEntry> listInside(const ConfinedPath& path) = 0;
    virtual void removeInside(const ConfinedPath& path) = 0;
    virtual int64_t writeDraft(const ConfinedPath& path, const std::string& label, int64_t offset,
                               std::string_view bytes) = 0;
    virtual void closeDraft(const ConfinedPath& path, const std::string& label, DraftFate fate) = 0;

    // Starts gridgate-transfer, and gives its socket.
    virtual Descriptor startTransfers() = 0;

    // Removes a file, or a folder with all that is in it.
    virtual void remove(const Path& path) = 0;

    // For the local backend: see session.h.
    virtual GatedScript startScript(const Path& script, const Environment& environment, const Path& log) = 0;
    virtual void signalSession(pid_t leader, int signal, const std::string& variable) = 0;
};

// The two clocks. A part that needs nothing else of the System takes only this.
class TimeSource {
public:
    virtual ~TimeSource() = default;

    // The wall clock, for times that are stored or shown. It may be set back or forward.
    virtual Instant now() const = 0;
    Time time() const { return toTime(now()); }  // in whole seconds

    // A clock that nobody sets, for delays and deadlines.
    virtual Moment steadyNow() const = 0;
};

class System : public TimeSource {
public:
    // This, or the UserAccess's first use, throws Error if the service may not act for that account.
    virtual UserAccess& as(const std::string& account) = 0;

    virtual UserAccess& asOperator() = 0;

    // For the service's own files in state_dir.
    virtual UserAccess& asService() = 0;

    // With the same rights, for looking at jobs_dir. As with any account, a call that hangs fails after a deadline.
    virtual UserAccess& asObserver() = 0;

    // These make what only root could at a site: jobs_dir alone, with an account's folder in it, or with kShareMarker
    // in it. Where root is squashed, makeAccountFolder() leaves the folder to the account, and markShare() fails.
    virtual void makeJobsDir(const Path& jobsDir) = 0;
    virtual void makeAccountFolder(const Path& jobsDir, const std::string& account) = 0;
    virtual void markShare(const Path& jobsDir) = 0;

    // One of the credential files that the configuration names, which only root may be able to read.
    virtual std::string readSiteFile(const Path& path) = 0;
};

}  // namespace gridgate
