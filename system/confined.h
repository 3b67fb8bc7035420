// Files below one folder, reached with this process's own rights. Neither ".." nor a link can lead out of it.
// A failure is an Error, which is Unavailable only if it may pass.
#pragma once

#include "model/file_entry.h"
#include "system/descriptor.h"

namespace gridgate {

struct ConfinedPath {
    std::filesystem::path folder{};
    std::filesystem::path relative{};
};

GRIDGATE_NAMED_ENUM(DraftFate, Discard, Keep, Publish, PublishExecutable)

namespace confined {

// A regular file. With O_CREAT its folders are made too.
Descriptor open(const ConfinedPath& place, int flags);

FileFacts factsOf(const ConfinedPath& place);

// Exactly that many bytes. Fails if the file has been replaced since `file` was taken, or has become too short.
std::string read(const ConfinedPath& place, const FileFacts& file, int64_t offset, int64_t size);

// By name, and without drafts or kInputArchive.
std::vector<FileEntry> list(const ConfinedPath& place);

// With the folders above it. It may be there already.
void makeFolder(const ConfinedPath& place);

// Of a file or a link. It need not be there.
void remove(const ConfinedPath& place);

// Of a file, a link or an empty folder. Fails with NotFound if nothing is there.
void removeExisting(const ConfinedPath& place);

// A draft lies hidden beside the file that it is to become, and has a label of letters, digits and "_".
// Opening or writing makes it, and its folders, if they are missing. Writing gives its size afterwards. Keeping returns
// when its content is on disk, and publishing when its new name is too.
Descriptor openDraft(const ConfinedPath& place, std::string_view label);
int64_t writeDraft(const ConfinedPath& place, std::string_view label, int64_t offset, std::string_view bytes);
void closeDraft(const ConfinedPath& place, std::string_view label, DraftFate fate);

}  // namespace confined

// openat2, which has no wrapper. `resolve` has its RESOLVE_ flags, and `mode` is for a new file.
Descriptor openResolving(int from, const std::filesystem::path& path, int flags, uint64_t resolve, mode_t mode = 0600);

// As failWithErrno, but NotFound or Invalid for a cause that will not pass.
[[noreturn]] void failOnFile(std::string_view action, const std::filesystem::path& path);

}  // namespace gridgate
