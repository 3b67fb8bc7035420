#include "system/confined.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "model/error.h"

namespace gridgate {

Descriptor openResolving(int from, const std::filesystem::path& path, int flags, uint64_t resolve, mode_t mode) {
    // Without O_NONBLOCK, opening a named pipe would wait for its other end.
    const int all = flags | O_CLOEXEC | ((flags & O_PATH) != 0 ? 0 : O_NONBLOCK);
    open_how how{.flags = static_cast<uint64_t>(all), .mode = (flags & O_CREAT) != 0 ? mode : 0U, .resolve = resolve};
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, from, path.c_str(), &how, sizeof how)));
}

void failOnFile(std::string_view action, const std::filesystem::path& path) {
    const int cause = errno;
    const auto lasting = {EACCES, EPERM, EINVAL, ELOOP, ENOTDIR, EISDIR, ENXIO, ENAMETOOLONG, ETXTBSY, EFBIG};
    const ErrorKind kind = cause == ENOENT           ? ErrorKind::NotFound
                           : isAmong(cause, lasting) ? ErrorKind::Invalid
                                                     : ErrorKind::Unavailable;
    fail(kind, "cannot {} {}: {}", action, excerpt(path.native(), 200), std::generic_category().message(cause));
}

namespace confined {
namespace {

using std::filesystem::path;

constexpr std::string_view kDraftPrefix = ".gridgate-draft-";

std::string nameIn(const ConfinedPath& place) {
    return excerpt(place.relative.native(), 200);
}

// Sets errno if it fails.
Descriptor openBeneath(const path& folder, const path& relative, int flags) {
    const Descriptor base(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return base ? openResolving(base.get(), relative.empty() ? "." : relative, flags, RESOLVE_BENEATH) : Descriptor();
}

[[noreturn]] void failToReach(const ConfinedPath& place) {
    if (errno == EXDEV) fail(ErrorKind::Invalid, "{} leads out of the job's folder", nameIn(place));
    if (errno == ENOENT || errno == ENOTDIR)
        fail(ErrorKind::NotFound, "the job's folder has no file {}", nameIn(place));
    failOnFile("open", place.relative);
}

Descriptor parentOf(const ConfinedPath& place) {
    return openBeneath(place.folder, place.relative.lexically_normal().parent_path(), O_RDONLY | O_DIRECTORY);
}

Descriptor makeParentOf(const ConfinedPath& place) {
    Descriptor parent = parentOf(place);
    const path above = place.relative.lexically_normal().parent_path();
    if (!parent && errno == ENOENT && !above.empty()) {
        const Descriptor next = makeParentOf({place.folder, above});
        if (::mkdirat(next.get(), above.filename().c_str(), 0700) != 0 && errno != EEXIST) failOnFile("make", above);
        parent = parentOf(place);
    }
    if (!parent && errno == ENOTDIR) failOnFile("make", place.relative);
    if (!parent) failToReach(place);
    return parent;
}

path draftNamed(std::string_view label) {
    if (!madeOf(label, "_")) fail(ErrorKind::Invalid, "\"{}\" is no label for a draft", excerpt(label));
    return fmt::format("{}{}", kDraftPrefix, label);
}

Descriptor regular(Descriptor file, const ConfinedPath& place) {
    if (!file) failToReach(place);
    struct stat status {};
    if (::fstat(file.get(), &status) != 0) failOnFile("open", place.relative);
    if (!S_ISREG(status.st_mode)) fail(ErrorKind::Invalid, "{} is not a regular file", nameIn(place));
    return file;
}

Descriptor openDraftWith(const ConfinedPath& place, std::string_view label, int flags) {
    const std::string name = place.relative.filename();
    if (name.empty() || name == "." || name == ".." || name.size() > NAME_MAX || name.starts_with(kDraftPrefix))
        fail(ErrorKind::Invalid, "\"{}\" cannot be a file's name", nameIn(place));
    const Descriptor parent = makeParentOf(place);
    return regular(openResolving(parent.get(), draftNamed(label), flags, RESOLVE_NO_SYMLINKS), place);
}

FileFacts factsIn(const struct stat& status) {
    return {status.st_size, fmt::format("{:x}", status.st_ino),
            fmt::format("{:x}-{:x}-{:x}.{:x}", status.st_ino, status.st_size, status.st_ctim.tv_sec,
                        status.st_ctim.tv_nsec)};
}

void unlinkBeside(const ConfinedPath& place, const path& name) {
    const Descriptor parent = parentOf(place);
    if (parent && ::unlinkat(parent.get(), name.c_str(), 0) == 0) return;
    if (errno != ENOENT && errno != ENOTDIR && errno != EXDEV) failOnFile("remove", place.relative);
}

FileEntry entryFor(const ConfinedPath& place, const Descriptor& folder, const std::string& name) {
    struct stat status {};
    ::fstatat(folder.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW);
    if (S_ISLNK(status.st_mode)) {
        const Descriptor target = openBeneath(place.folder, place.relative / name, O_PATH);
        if (target && S_ISREG(target.status().st_mode)) status = target.status();
    }
    const bool isFile = S_ISREG(status.st_mode);
    return {.name = name,
            .type = isFile                    ? FileType::file
                    : S_ISDIR(status.st_mode) ? FileType::folder
                                              : FileType::other,
            .size = {isFile ? status.st_size : 0},
            .modified = Time(Seconds(std::clamp<int64_t>(status.st_mtime, 0, UINT32_MAX))),
            .isExecutable = isFile && (status.st_mode & S_IXUSR) != 0,
            .href = percentEncoded(name)};
}

}  // namespace

Descriptor open(const ConfinedPath& place, int flags) {
    if ((flags & O_CREAT) != 0) makeParentOf(place);
    return regular(openBeneath(place.folder, place.relative, flags), place);
}

FileFacts factsOf(const ConfinedPath& place) {
    return factsIn(open(place, O_RDONLY).status());
}

std::string read(const ConfinedPath& place, const FileFacts& file, int64_t offset, int64_t size) {
    const Descriptor opened = open(place, O_RDONLY);
    if (factsIn(opened.status()).identity != file.identity)
        fail(ErrorKind::Unavailable, "{} was replaced while it was being read", nameIn(place));
    std::string bytes;
    opened.forEachBlock(offset, offset + size, nameIn(place), [&](std::string_view block) { bytes += block; });
    return bytes;
}

std::vector<FileEntry> list(const ConfinedPath& place) {
    const Descriptor folder = openBeneath(place.folder, place.relative, O_RDONLY | O_DIRECTORY);
    if (!folder && errno == ENOENT && place.relative.empty()) return {};  // the job has not got its folder yet
    if (!folder) failToReach(place);
    const std::unique_ptr<DIR, int (*)(DIR*)> names(::fdopendir(::fcntl(folder.get(), F_DUPFD_CLOEXEC, 0)), ::closedir);
    if (!names) failOnFile("list", place.relative);
    std::vector<FileEntry> entries;
    for (const dirent* each = nullptr; (errno = 0, each = ::readdir(names.get())) != nullptr;) {
        const std::string name = each->d_name;
        if (name != "." && name != ".." && !name.starts_with(kDraftPrefix) && name != kInputArchive)
            entries.push_back(entryFor(place, folder, name));
    }
    if (errno != 0) failOnFile("list", place.relative);
    std::ranges::sort(entries, {}, &FileEntry::name);
    return entries;
}

void makeFolder(const ConfinedPath& place) {
    makeParentOf({place.folder, place.relative / "any"});
}

void remove(const ConfinedPath& place) {
    unlinkBeside(place, place.relative.filename());
}

void removeExisting(const ConfinedPath& place) {
    const path relative = place.relative.has_filename() ? place.relative : place.relative.parent_path();
    const std::string name = relative.filename();
    if (name.empty() || name == "." || name == "..")
        fail(ErrorKind::Invalid, "\"{}\" names no file; to remove all of a job's files, delete the job", nameIn(place));
    const Descriptor parent = openBeneath(place.folder, relative.parent_path(), O_RDONLY | O_DIRECTORY);
    if (!parent) failToReach(place);
    if (::unlinkat(parent.get(), name.c_str(), 0) == 0) return;
    if (errno == EISDIR && ::unlinkat(parent.get(), name.c_str(), AT_REMOVEDIR) == 0) return;
    if (errno == ENOTEMPTY || errno == EEXIST) fail(ErrorKind::Invalid, "the folder {} is not empty", nameIn(place));
    if (errno == ENOENT) failToReach(place);
    failOnFile("remove", place.relative);
}

Descriptor openDraft(const ConfinedPath& place, std::string_view label) {
    return openDraftWith(place, label, O_RDWR | O_CREAT);
}

int64_t writeDraft(const ConfinedPath& place, std::string_view label, int64_t offset, std::string_view bytes) {
    Descriptor draft = openDraft(place, label);
    const int64_t size = draft.status().st_size;
    if (offset > size) fail(ErrorKind::Unavailable, "the start of {} has been lost; send it again", nameIn(place));
    ::lseek(draft.get(), offset, SEEK_SET);
    draft.write(bytes, nameIn(place));
    draft.close(nameIn(place));
    return std::max(size, offset + std::ssize(bytes));
}

void closeDraft(const ConfinedPath& place, std::string_view label, DraftFate fate) {
    if (fate == DraftFate::Discard) return unlinkBeside(place, draftNamed(label));
    const Descriptor draft = openDraftWith(place, label, O_RDWR);
    draft.flush(nameIn(place));
    if (fate == DraftFate::Keep) return;
    if (fate == DraftFate::PublishExecutable && ::fchmod(draft.get(), 0700) != 0) failOnFile("write", place.relative);
    const Descriptor parent = parentOf(place);
    const int at = parent.get();
    if (!parent || ::renameat(at, draftNamed(label).c_str(), at, place.relative.filename().c_str()) != 0 ||
        ::fsync(at) != 0)
        failOnFile("write", place.relative);
}

}  // namespace confined
}  // namespace gridgate
