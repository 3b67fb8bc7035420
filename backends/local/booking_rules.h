// What the local scheduler refuses about reservations. Both throw an Error that gives the numbers.
#pragma once

#include "backends/local/local_job.h"

namespace gridgate::local {

// For a job that names the reservation.
void checkFitsInside(const LocalReservation& reservation, const Account& account, Room need);

// For a new reservation.
void checkUnbooked(Room need, Room unbooked, Room machine, Interval window);

}  // namespace gridgate::local
