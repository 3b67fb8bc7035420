// The attempts to make at a reservation. Few schedulers can search a window, so gridgate tries its start and then
// the moments at which something is known to end.
#pragma once

#include "backends/translator.h"

namespace gridgate {

constexpr size_t kMostWindowsTried = 20;

// Whether it may start at more than one time. If not, the known ends do not matter.
bool hasRoomToMove(const TimeWindow& window);

// Earliest first, on the scheduler's steps, and never empty. Throws Error if the window has passed.
std::vector<Interval> windowsToTry(const TimeWindow& window, const ReservationAbility& ability, Time now,
                                   const std::set<Time>& knownEnds);

// The time that a reservation is to have after a change, on the scheduler's steps. Throws Error for one that cannot be.
Interval windowAfter(const Interval& present, const ReservationChange& change, const ReservationAbility& ability,
                     Time now);

// The first time on the scheduler's steps at which a reservation can start, from `wanted` on.
Time soonestStart(Time wanted, const ReservationAbility& ability, Time now);

Seconds roundedUp(Seconds length, Seconds step);
Time roundedUp(Time time, Seconds step);
inline Time roundedDown(Time time, Seconds step) {
    return time - time.time_since_epoch() % step;
}

// Slot counts: with the additional slots, then without.
std::vector<std::optional<int64_t>> sizesToTry(const ReservationRequest& request);

}  // namespace gridgate
