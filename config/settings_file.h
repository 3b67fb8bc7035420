// Reads the TOML configuration.
#pragma once

#include "config/settings.h"

namespace gridgate {

// `file` is named in messages, and relative paths start at its folder.
// Throws an Error that gives the line of each unknown key and bad value.
Settings parseSettings(std::string_view toml, const std::filesystem::path& file);

// "gridgate" under the XDG state home.
std::filesystem::path defaultStateDir();

}  // namespace gridgate
