// The rules that no single setting's type can enforce.
#pragma once

#include "config/settings.h"

namespace gridgate {

// Throws an Error that names the file and the first rule that is broken.
void checkConsistent(const Settings& settings, const std::filesystem::path& file);

}  // namespace gridgate
