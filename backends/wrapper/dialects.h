// The variables that a batch script expects from the scheduler that it was written for.
#pragma once

#include "backends/translator.h"

namespace gridgate {

// Whether the job's lines need $gg_job and $gg_array.
bool needsJobIds(const Program& program);

// The wrapper's lines that set those two: the job's id as its script knows it, and the id that an array's members
// share. `idVariable` is the one in which the site's scheduler tells a job its id.
std::string jobIdLines(const Launch& launch, std::string_view idVariable);

// The lines that export the variables of the job's dialect. They run in the folder where the program starts.
std::string dialectLines(const Launch& launch, std::string_view idVariable);

}  // namespace gridgate
