// A job as the script that qsub reads: the wrapper, with "#$" directives.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::gridengine {

// Throws an Error that names the element which cannot be honoured.
std::string jobFile(const Launch& launch, const Settings& settings);

}  // namespace gridgate::gridengine
