// The archive in which many inputs go to the service at once.
#pragma once

#include <filesystem>
#include <map>

#include "system/descriptor.h"

namespace gridgate::client {

// A temporary file with a tar archive of these files and empty folders, each under its key. Throws Error.
Descriptor archiveOf(const std::map<std::string, std::filesystem::path>& files);

}  // namespace gridgate::client
