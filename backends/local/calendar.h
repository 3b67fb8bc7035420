// Who has which share of some slots and memory, and when, from one moment on.
#pragma once

#include <array>

#include "backends/local/local_job.h"

namespace gridgate::local {

// From the firmest claim to the weakest.
enum class Booker { RunningJob, Reservation, WaitingJob };

// The first question after a booking sorts all the bookings. After that, a question about a period that starts at the
// origin takes a binary search, and any other one pass. For one thread.
class Calendar {
public:
    Calendar(Room capacity, Instant origin) : capacity_(capacity), origin_(origin) {}

    void book(Booker booker, Instant start, Instant end, Room room);

    // The least that is free at any moment of the period, counting the bookers up to `weakest`.
    Room freeDuring(Instant start, Instant end, Booker weakest = Booker::WaitingJob) const;
    bool fits(Instant start, Instant end, Room need, Booker weakest = Booker::WaitingJob) const;

    // The first start at which `need` is free for that long. It must be within the capacity.
    Instant earliest(Milliseconds length, Room need) const;

private:
    using ByBooker = std::array<Room, 3>;

    struct Change {
        Instant moment;
        Booker booker;
        Room taken;  // negative at a booking's end
    };

    // It lasts until the next.
    struct Step {
        Instant start;
        ByBooker free;
        ByBooker leastSoFar;
    };

    const std::vector<Step>& steps() const;

    Room capacity_;
    Instant origin_;
    mutable std::vector<Change> changes_;
    mutable std::vector<Step> steps_;  // empty until they are needed
};

}  // namespace gridgate::local
