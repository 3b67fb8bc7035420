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

GRIDGATE_NAMED_ENUM(DraftFate, Discard, Publish, PublishExecutable)

namespace confined {

// A regular file. With O_CREAT its folders are made too.
Descriptor open(const ConfinedPath& place, int flags);

// By name, and without drafts.
std::vector<FileEntry> list(const ConfinedPath& place);

// Of a file or a link. It need not be there.
void remove(const ConfinedPath& place);

// A draft lies hidden beside the file that it is to become, and has a label of letters, digits and "_".
// Opening makes it, and its folders, if they are missing. Publishing returns when the new name is on disk.
Descriptor openDraft(const ConfinedPath& place, std::string_view label);
void closeDraft(const ConfinedPath& place, std::string_view label, DraftFate fate);

}  // namespace confined

// openat2, which has no wrapper. `resolve` has its RESOLVE_ flags, and `mode` is for a new file.
Descriptor openResolving(int from, const std::filesystem::path& path, int flags, uint64_t resolve, mode_t mode = 0600);

// As failWithErrno, but NotFound or Invalid for a cause that will not pass.
[[noreturn]] void failOnFile(std::string_view action, const std::filesystem::path& path);

}  // namespace gridgate
