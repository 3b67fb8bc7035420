// A job as the script that qsub reads.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::pbs {

std::string jobFile(const Launch& launch, const Settings& settings);

}  // namespace gridgate::pbs
