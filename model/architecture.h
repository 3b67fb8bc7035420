// JSDL's names for processor architectures.
#pragma once

#include <string>

namespace gridgate {

// From what `uname -m` prints, in any letter case.
std::string architectureOfMachine(std::string_view machine);

// Whether a host's architecture is the one wanted, or belongs to its family.
bool isArchitecture(std::string_view hosts, std::string_view wanted);

}  // namespace gridgate
