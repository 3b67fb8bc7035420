// JSDL's names for processor architectures.
#pragma once

#include "model/text.h"

namespace gridgate {

// From what `uname -m` prints, in any letter case.
std::string architectureOfMachine(std::string_view machine);

// Whether a host's architecture is the one wanted, or belongs to its family.
bool isArchitecture(std::string_view hosts, std::string_view wanted);

// How `uname -m` may begin on a host of that architecture or family. Empty for a name that is not known.
Strings machinePrefixesOf(std::string_view architecture);

}  // namespace gridgate
