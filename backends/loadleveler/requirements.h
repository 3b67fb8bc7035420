// The expression that picks machines for a job or a reservation.
#pragma once

#include "config/settings.h"
#include "model/job_request.h"

namespace gridgate::loadleveler {

// Empty if any machine will do. Throws Error for a name that cannot be written safely.
std::string requirementsOf(const Resources& resources, const LoadLevelerSettings& settings);

// Whether a job may give the name as a NodeProperty.
bool isNodeProperty(std::string_view name);

}  // namespace gridgate::loadleveler
