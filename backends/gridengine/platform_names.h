// JSDL's names for architectures and operating systems, and the two halves of Grid Engine's `arch`, as in "lx-amd64".
#pragma once

#include "model/info.h"

namespace gridgate::gridengine {

// An expression for `-l arch=`; empty if neither is given. Throws an Error about a name that has no counterpart.
std::string archExpression(const std::string& architecture, const std::string& operatingSystem);

void applyArch(std::string_view arch, HostInfo& host);

}  // namespace gridgate::gridengine
