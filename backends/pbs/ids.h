// The names that PBS gives to jobs and reservations.
#pragma once

#include "config/settings.h"

namespace gridgate::pbs {

// "12.server", or "12[].server" for an array.
bool isJobId(std::string_view text);

// "R12.server". Standing ones start with S, and those for maintenance with M.
bool isReservationId(std::string_view text);

// What comes before the server. Of a reservation, that is also the name of its queue.
std::string withoutServer(std::string_view id);

// Goes by the name, so an ordinary queue such as "M1" must be among the configured ones.
bool isReservationQueue(std::string_view queue, const Settings& settings);

}  // namespace gridgate::pbs
