// HTCondor's names for JSDL's architectures and operating systems, as the attributes Arch and OpSys have them.
#pragma once

#include "model/text.h"

namespace gridgate::htcondor {

// Both throw an Error about the element if there is none.
Strings archValues(const std::string& architecture);
Strings opSysValues(const std::string& operatingSystem);

std::string architectureOf(std::string_view arch);
std::string operatingSystemOf(std::string_view opSys);

}  // namespace gridgate::htcondor
