// Why a job ended as it did.
#pragma once

#include "service/health/rules.h"

namespace gridgate::health {

// Only a cause that has a name of its own. For a failure it reads the end of the job's errors.
std::optional<Diagnosis> diagnoseEnding(const Context& context, const Job& job, const event::Ended& end);

Assessment assessEnded(const Job& job);

}  // namespace gridgate::health
