// Resource requirement strings, for -R. Sizes always have their unit, so LSF_UNIT_FOR_LIMITS does not matter.
// The functions throw an Error that names the element which they cannot express.
#pragma once

#include "backends/translator.h"
#include "config/settings.h"

namespace gridgate::lsf {

// Empty if there is nothing to require.
std::string requirementsOf(const Resources& resources, const KnownHosts& hosts, const LsfSettings& settings);
std::string requirementsOf(const ReservationRequest& request, const KnownHosts& hosts, const LsfSettings& settings);

// For -M. Empty if there is no limit.
std::string memoryLimitOf(const JobRequest& request, const LsfSettings& settings);

// For -m.
std::string hostList(const std::set<std::string>& hosts);

// Whether a job may give the name as a NodeProperty or a Resource. Does not throw.
bool isResourceName(std::string_view name);

}  // namespace gridgate::lsf
