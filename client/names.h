// Turns what a user calls a job or a reservation into its id. Text that fits nothing is given back as it is, for the
// service to refuse. Text that fits two is thrown as Error.
#pragma once

#include "client/service.h"

namespace gridgate::client {

// From an activity's id or address, the scheduler's id, or the first six or more characters of an activity's id.
std::string activityFor(Service& service, const std::string& text);
Strings activitiesFor(Service& service, const Strings& texts);

// From a reservation's id, its first six or more characters, or the label of one that is not over.
std::string reservationFor(Service& service, const std::string& text);

// The caller's own activities among those that pass the filter, even if the caller may see everyone's.
std::vector<JobInfo> ownActivities(Service& service, InfoFilter filter);

// The jobs that each name in a dependency has stood for, by the element's name and text.
using JobsByName = std::map<std::pair<std::string, std::string>, Strings>;

// The same job with ids wherever it names other jobs or a reservation. A job's name is looked up only if `known` lacks
// it, and is then added: by a second try it could stand for other jobs, or for this one.
xml::Element withIds(Service& service, xml::Element definition, JobsByName& known);

}  // namespace gridgate::client
