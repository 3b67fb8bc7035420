// What the schedulers' host parsers share in listing a host's features and GPUs.
#pragma once

#include "model/info.h"

namespace gridgate {

// The names that the backend's translator takes as a NodeProperty, sorted and without duplicates.
Strings featuresAmong(Strings names, bool (*isNodeProperty)(std::string_view));

// Where GPUs are only a counted resource of the site's own: whether the name is one that sites give that resource.
bool countsGpus(std::string_view resource);

// HostInfo::gpus from such a resource, which names no model. Empty unless the total is a count above zero.
std::vector<GpuUse> gpusCountedAs(std::optional<double> total, std::optional<double> used);

}  // namespace gridgate
