// Reads the TOML configuration.
#pragma once

#include "config/settings.h"
#include "model/administration.h"

namespace gridgate {

// `file` is named in messages, and relative paths start at its folder.
// Throws an Error that gives the line of each unknown key and bad value.
Settings parseSettings(std::string_view toml, const std::filesystem::path& file);

// "gridgate" under the XDG state home.
std::filesystem::path defaultStateDir();

// Gives `running` the values of `fresh` for its Reloadable settings, and names all that differ in the two files. Other
// threads may be reading `running`, but only one may call this at a time.
ReloadReport adoptSettings(Settings& running, Settings fresh);

}  // namespace gridgate
