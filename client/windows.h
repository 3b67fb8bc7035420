// Windows of several sites: the ones that they share, and a picture of them. All of it is pure.
#pragma once

#include "model/availability.h"
#include "model/reservation_request.h"

namespace gridgate::client {

using Windows = std::vector<Window>;

// How long the reservation lasts, if it is made now.
Seconds lengthOf(const TimeWindow& window, Time now);

// Those anywhere inside which a reservation of that length fits at both sites.
Windows sharedWindows(const Windows& left, const Windows& right, Seconds length);

// A line for each name, no wider than `width`, in which # marks a time that is inside a window. It starts at `from`,
// and ends a little after the last start of a window.
std::string timelineOf(const std::vector<std::pair<std::string, Windows>>& rows, Time from, Seconds length,
                       size_t width);

}  // namespace gridgate::client
