#include "system/posix_system.h"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/error.h"
#include "system/accounts.h"
#include "system/channel.h"

namespace gridgate {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostRead = 16 * kMiB;

// As against a failing disk or share, which may recover.
bool isOwnersDoing(int error) {
    return isAmong(error, std::initializer_list<int>{EACCES, EINVAL, ELOOP, ENOTDIR, ENXIO});
}

void check(const std::error_code& code, std::string_view action, const Path& path) {
    if (!code || code == std::errc::no_such_file_or_directory) return;
    fail(ErrorKind::Unavailable, "cannot {} {}: {}", action, path.native(), code.message());
}

// Jobs leave read-only folders behind, whose files cannot be removed as they stand.
void makeWritable(const Path& path) {
    std::error_code ignored;
    if (!fs::is_directory(fs::symlink_status(path, ignored))) return;
    fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, ignored);
    for (fs::directory_iterator entry(path, ignored); entry != fs::directory_iterator(); entry.increment(ignored))
        makeWritable(entry->path());
}

}  // namespace

PosixSystem::PosixSystem() : account_(ownAccount()), abandon_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {}

void PosixSystem::allowCommands() {
    eventfd_t count = 0;
    ::eventfd_read(abandon_.get(), &count);
}

void PosixSystem::abandonCommands() {
    ::eventfd_write(abandon_.get(), 1);
}

Instant PosixSystem::now() const {
    return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now());
}

Moment PosixSystem::steadyNow() const {
    return std::chrono::floor<Milliseconds>(std::chrono::steady_clock::now());
}

void PosixSystem::makeJobsDir(const Path& jobsDir) {
    asObserver().makeFolder(jobsDir);
}

void PosixSystem::makeAccountFolder(const Path& jobsDir, const std::string& account) {
    as(account).makeFolder(jobsDir / account);
}

void PosixSystem::markShare(const Path& jobsDir) {
    asObserver().makeFolder(jobsDir);
    asObserver().touch(jobsDir / kShareMarker);
}

UserAccess& PosixSystem::as(const std::string& account) {
    if (account != account_.name) {
        fail(ErrorKind::NotAuthorized, "this service runs as {} and cannot act for {}", account_.name, account);
    }
    return *this;
}

void PosixSystem::makeFolder(const Path& path) {
    const auto made = [&] { return ::mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
    if (made()) return;
    if (errno == ENOENT && path.has_relative_path()) makeFolder(path.parent_path());
    if (!made()) failOnFile("make the folder", path);
}

void PosixSystem::write(const Path& path, std::string_view text) {
    const std::string draft = path.native() + ".new";
    const Descriptor file(
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
    if (!file) failOnFile("write", path);
    file.write(text, path.native());
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) failWithErrno("write", path.native());
    const Descriptor folder(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!folder || ::fsync(folder.get()) != 0) failWithErrno("flush", path.parent_path().native());
}

// A job may have left a named pipe there, or a link to something endless.
std::optional<std::string> PosixSystem::read(const Path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!file && errno == ENOENT) return std::nullopt;
    const bool barred = !file && isOwnersDoing(errno);
    struct stat status {};
    if (!barred && (!file || ::fstat(file.get(), &status) != 0)) failWithErrno("read", path.native());
    if (!S_ISREG(status.st_mode))
        fail(ErrorKind::Invalid, "{} is not a regular file that {} may read", path.native(), account_.name);
    std::string bytes(std::min<int64_t>(status.st_size, kMostRead), '\0');
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), bytes.data(), bytes.size()));
    if (count < 0) failWithErrno("read", path.native());
    bytes.resize(count);
    return bytes;
}

std::optional<std::string> PosixSystem::readLink(const Path& path) {
    std::error_code code;
    const Path target = fs::read_symlink(path, code);
    if (isOwnersDoing(code.value()))
        fail(ErrorKind::Invalid, "cannot read the link {}: {}", path.native(), code.message());
    check(code, "read the link", path);
    return code ? std::nullopt : std::optional(target.native());
}

// An NFS client remembers for up to a minute that a name is missing, unless the name's folder is opened.
Strings PosixSystem::list(const Path& folder) {
    std::error_code code;
    fs::directory_iterator entry(folder, code);
    if (code == std::errc::no_such_file_or_directory) {
        const Descriptor above(::open(folder.parent_path().parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        const Descriptor parent(::open(folder.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        entry = fs::directory_iterator(folder, code);
    }
    Strings names;
    for (; !code && entry != fs::directory_iterator(); entry.increment(code)) names.push_back(entry->path().filename());
    if (isOwnersDoing(code.value())) fail(ErrorKind::Invalid, "cannot list {}: {}", folder.native(), code.message());
    check(code, "list", folder);
    return names;
}

bool PosixSystem::makeLink(const Path& path, const std::string& target) {
    if (::symlink(target.c_str(), path.c_str()) == 0) return true;
    if (errno != EEXIST) failOnFile("make the link", path);
    return false;
}

void PosixSystem::touch(const Path& path) {
    if (!Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_CLOEXEC, 0600)))
        failOnFile("write", path);
}

void PosixSystem::tryWriting(const Path& folder) {
    const Path trial = folder / fmt::format("{}-trial-{}", kShareMarker, ::gettid());
    Descriptor file(::open(trial.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
    if (!file && errno == ENOENT) {
        if (::access(folder.parent_path().c_str(), W_OK | X_OK) == 0) return;
        fail(ErrorKind::NotFound, "the folder {} is missing", folder.native());
    }
    if (!file) failOnFile("write in", folder);
    const bool isWritten = ::write(file.get(), "\n", 1) == 1 && ::fsync(file.get()) == 0;
    const int cause = errno;
    file = Descriptor();
    ::unlink(trial.c_str());
    errno = cause;
    if (!isWritten) failOnFile("write in", folder);
}

DiskSpace PosixSystem::spaceIn(const Path& folder) {
    std::error_code code;
    const fs::space_info space = fs::space(folder, code);
    errno = code.value();
    if (code) failOnFile("reach", folder);
    return {{static_cast<int64_t>(space.available)}, {static_cast<int64_t>(space.capacity)}};
}

Descriptor PosixSystem::startTransfers() {
    auto [ours, its] = Channel::newPair();
    const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    ::waitpid(spawn({programBeside("gridgate-transfer")}, {}, its, nowhere, nowhere), nullptr, 0);  // it forks at once
    return std::move(ours);
}

void PosixSystem::remove(const Path& path) {
    makeWritable(path);
    std::error_code code;
    fs::remove_all(path, code);
    check(code, "remove", path);
}

}  // namespace gridgate
