// A job as a LoadLeveler job command file. docs/loadleveler.md has the mapping.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::loadleveler {

// A step's name is this and the activity id.
constexpr std::string_view kTagPrefix = "gg_";

std::string jobFile(const Launch& launch, const Settings& settings);

}  // namespace gridgate::loadleveler
