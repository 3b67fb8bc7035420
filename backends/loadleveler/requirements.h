// The expression that picks machines for a job or a reservation.
#pragma once

#include "config/settings.h"
#include "model/job_request.h"

namespace gridgate::loadleveler {

// Empty if any machine will do. Throws Error for a name that cannot be written safely.
std::string requirementsOf(const Resources& resources, const LoadLevelerSettings& settings);

}  // namespace gridgate::loadleveler
