// Who has which share of some slots and memory, and when.
#pragma once

#include "backends/local/local_job.h"

namespace gridgate::local {

// From the firmest claim to the weakest.
enum class Booker { RunningJob, Reservation, WaitingJob };

class Calendar {
public:
    explicit Calendar(Room capacity) : capacity_(capacity) {}

    void book(Booker booker, Instant start, Instant end, Room room) { bookings_.push_back({booker, start, end, room}); }

    // The least that is free at any moment of the period, counting the bookers up to `weakest`.
    Room freeDuring(Instant start, Instant end, Booker weakest = Booker::WaitingJob) const;

    bool fits(Instant start, Instant end, Room need, Booker weakest = Booker::WaitingJob) const;

    // The first start, not before `from`, at which `need` is free for that long. It must be within the capacity.
    Instant earliest(Instant from, Milliseconds length, Room need) const;

private:
    struct Booking {
        Booker booker;
        Instant start;
        Instant end;
        Room room;
    };

    Room freeAt(Instant moment, Booker weakest) const;

    Room capacity_;
    std::vector<Booking> bookings_;
};

}  // namespace gridgate::local
