// The site's limits on one person's reservations.
//
// gridgate makes reservations with an operator's privilege, so the scheduler applies none of its own limits on users.
// These hold at a site, for everyone but admins. Each function throws a ReservationRefused Error that names the limit.
#pragma once

#include "service/cluster/snapshot.h"
#include "service/records/caller.h"

namespace gridgate {

bool hasReserversLimits(const Settings& settings, const Caller& caller);

// Checks a request beforehand: the number of the caller's reservations, and this one's length and largest size.
void checkReserversLimits(const Settings& settings, const Caller& caller, const ReservationRequest& request,
                          const Snapshot& snapshot, Time now);

// Checks the length and the largest size alone, as for a change.
void checkReserversTerms(const Settings& settings, const Caller& caller, const ReservationRequest& request,
                         const Snapshot& snapshot, Time now);

// Checks a size alone, such as the one that the scheduler has granted.
void checkReserversSlots(const Settings& settings, const Caller& caller, int64_t slots);

}  // namespace gridgate
