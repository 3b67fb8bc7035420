// Files that root acts on, and that nobody else may therefore be able to change or replace.
#pragma once

#include <filesystem>

#include "system/descriptor.h"

namespace gridgate {

// Throws an Invalid Error unless `file`, which was opened as `name`, is a regular file that only root can write, and
// only root can change any folder or link on the way to it. A folder like /tmp passes if the entry in it is root's.
void checkOnlyRootCanChange(const Descriptor& file, const std::filesystem::path& name);

// Makes the folder and any that are missing above it, so that every user can pass through, whatever the umask is.
void makeOpenFolder(const std::filesystem::path& folder);

}  // namespace gridgate
