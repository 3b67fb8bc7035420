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

namespace confined {

// A regular file. With O_CREAT its folders are made too.
Descriptor open(const ConfinedPath& path, int flags);

// By name, and without drafts.
std::vector<FileEntry> list(const ConfinedPath& path);

// Of a file or a link. It need not be there.
void remove(const ConfinedPath& path);

// A draft lies hidden beside the file that it is to become, and has a label of letters, digits and "_".
// Opening makes it, and its folders, if they are missing. Publishing returns when the new name is on disk.
Descriptor openDraft(const ConfinedPath& path, std::string_view label);
void publishDraft(const ConfinedPath& path, std::string_view label);
void discardDraft(const ConfinedPath& path, std::string_view label);

}  // namespace confined

// openat2, which has no wrapper. `resolve` has its RESOLVE_ flags; a new file is for this account's eyes only.
Descriptor openResolving(int from, const std::filesystem::path& path, int flags, uint64_t resolve);

// As failWithErrno, but NotFound or Invalid for a cause that will not pass.
[[noreturn]] void failOnFile(std::string_view action, const std::filesystem::path& path);

}  // namespace gridgate
