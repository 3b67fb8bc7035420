// A job's submit description. docs/htcondor.md has the mapping.
#pragma once

#include "backends/translator.h"

namespace gridgate::htcondor {

// In which the description tells the wrapper the job's id.
constexpr const char* kIdVariable = "GRIDGATE_JOB_ID";

std::string submitDescription(const Launch& launch);

}  // namespace gridgate::htcondor
