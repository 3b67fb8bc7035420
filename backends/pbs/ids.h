// The names that PBS gives to jobs and reservations.
#pragma once

#include "config/settings.h"

namespace gridgate::pbs {

// "12.server", "12[].server" for an array, or "12[3].server" for one of its subjobs.
bool isJobId(std::string_view text);
bool isArrayId(std::string_view id);

// Nothing unless it is a subjob's id.
std::optional<int64_t> indexIn(std::string_view id);

// "R12.server". Standing ones start with S, and those for maintenance with M.
bool isReservationId(std::string_view text);

// What comes before the server. Of a reservation, that is also the name of its queue.
std::string withoutServer(std::string_view id);

// Goes by the name, so an ordinary queue such as "M1" must be among the configured ones.
bool isReservationQueue(std::string_view queue, const Settings& settings);

}  // namespace gridgate::pbs
