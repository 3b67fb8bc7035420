// A job as a script with #BSUB lines, for bsub's standard input.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::lsf {

std::string jobFile(const Launch& launch, const Settings& settings);

// The tag in a job's description, if it has one.
std::string tagIn(std::string_view description);

}  // namespace gridgate::lsf
