// A job's Resources as qsub's -l options.
#pragma once

#include "backends/pbs/options.h"
#include "config/settings.h"

namespace gridgate::pbs {

// Throws an Error about the element that cannot be expressed.
void addResources(Options& options, const Launch& launch, const PbsSettings& settings);

// Whether a job may give the text, NAME or NAME=VALUE, as a NodeProperty.
bool isNodeProperty(std::string_view text);

}  // namespace gridgate::pbs
