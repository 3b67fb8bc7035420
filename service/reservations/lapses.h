// Cancels the reservations that nobody wants any more: a provisional one that was not confirmed in time, and one that
// was made for a job that has ended. It goes by what is stored, so it catches up after a restart. It owns one thread.
#pragma once

#include "service/reservations/reservation_manager.h"

namespace gridgate {

class Lapses {
public:
    Lapses(const TimeSource& clock, const JobTable& jobs, const Cluster& cluster, ReservationManager& manager)
        : clock_(clock), jobs_(jobs), cluster_(cluster), manager_(manager) {}

    PeriodicTask& task() { return task_; }

private:
    void step();
    bool hasLostItsJob(const Reservation& own) const;

    const TimeSource& clock_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    ReservationManager& manager_;
    std::map<std::string, Moment> pausedUntil_;  // by tag, after a cancel that failed
    PeriodicTask task_{"lapsing reservations", {.interval = Milliseconds(1000)}, [this] { step(); }};
};

}  // namespace gridgate
