// The reservations in a snapshot: what the scheduler lists, joined with what gridgate remembers of its own.
#pragma once

#include "service/cluster/snapshot.h"

namespace gridgate {

// In order of start, those that are over included. Each has the state that it is in at `now`.
std::vector<ReservationInfo> allReservations(const Snapshot& snapshot, Time now);

// Nothing if neither the scheduler nor gridgate knows that name.
std::optional<ReservationInfo> findReservation(const Snapshot& snapshot, const std::string& name, Time now);

}  // namespace gridgate
