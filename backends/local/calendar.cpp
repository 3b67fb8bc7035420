#include "backends/local/calendar.h"

namespace gridgate::local {

Room Calendar::freeAt(Instant moment, Booker weakest) const {
    Room free = capacity_;
    for (const Booking& booking : bookings_) {
        if (booking.booker > weakest || moment < booking.start || moment >= booking.end) continue;
        free.cpus = std::max<int64_t>(0, free.cpus - booking.room.cpus);
        free.memory.count = std::max<int64_t>(0, free.memory.count - booking.room.memory.count);
    }
    return free;
}

Room Calendar::freeDuring(Instant start, Instant end, Booker weakest) const {
    Room least = freeAt(start, weakest);
    for (const Booking& booking : bookings_) {
        if (booking.start <= start || booking.start >= end) continue;
        const Room free = freeAt(booking.start, weakest);
        least = {std::min(least.cpus, free.cpus), std::min(least.memory, free.memory)};
    }
    return least;
}

bool Calendar::fits(Instant start, Instant end, Room need, Booker weakest) const {
    const Room free = freeDuring(start, end, weakest);
    return need.cpus <= free.cpus && need.memory <= free.memory;
}

Instant Calendar::earliest(Instant from, Milliseconds length, Room need) const {
    std::set<Instant> starts = {from};
    for (const Booking& booking : bookings_) starts.insert(std::max(from, booking.end));
    const auto found = std::ranges::find_if(starts, [&](Instant start) { return fits(start, start + length, need); });
    return found == starts.end() ? *starts.rbegin() : *found;
}

}  // namespace gridgate::local
