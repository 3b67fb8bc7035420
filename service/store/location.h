// Where the store may lie.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gridgate {

// SQLite's write-ahead log needs memory that its readers share, and locks that work. A network file system may give
// neither. Gives the complaint if the folder is on one, or would be made on one.
std::optional<std::string> whyUnfitForStore(const std::filesystem::path& folder);

}  // namespace gridgate
