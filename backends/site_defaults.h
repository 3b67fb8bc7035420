// The site's part in what a job asks of the scheduler: its queues, its native options, and what it gets by default.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate {

// Sets the launch's native options, and completes its request. Throws an Error that names the element which the site
// does not allow.
void applySiteDefaults(Launch& launch, const Settings& settings, const Capabilities& capabilities);

std::optional<Seconds> defaultWallTimeIn(const std::string& queue, const Settings& settings);

// Whether the job's category or NativeSpecification has an option with one of these names.
bool hasNativeOption(const Launch& launch, const Strings& names);

// False if the rules of the job's queues keep it from having all its CPUs on one host.
bool allowsOneHost(const Launch& launch);

// Whether the job could get several hosts, by its request or by a native option with one of these names.
bool mayBeSpread(const Launch& launch, const Strings& placement);

}  // namespace gridgate
