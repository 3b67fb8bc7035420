#include "service/reservations/lapses.h"

namespace gridgate {
namespace {

// How long a job's reservation waits for that job to be stored.
constexpr Seconds kTimeToStore(30);

constexpr Seconds kPauseAfterFailure(15);

}  // namespace

bool Lapses::hasLostItsJob(const Reservation& own) const {
    if (own.forJob.empty()) return false;
    const JobPtr job = jobs_.find(own.forJob);
    return job ? job->isPastScheduler() : clock_.now() - own.changed > kTimeToStore;
}

void Lapses::step() {
    std::erase_if(pausedUntil_, [&](const auto& entry) { return entry.second <= clock_.steadyNow(); });
    const std::shared_ptr<const OwnReservations> all = cluster_.snapshot()->ownReservations;
    for (const std::shared_ptr<const Reservation>& own : all->all()) {
        if (!own->granted || own->cancelled || own->info.endTime <= clock_.time() || pausedUntil_.contains(own->tag))
            continue;
        const bool hasLapsed =
            own->info.lapseTime && *own->info.lapseTime <= clock_.time() && manager_.hasLapsed(own->tag);
        if (!hasLapsed && !hasLostItsJob(*own)) continue;
        const std::string& name = own->info.reservationName;
        try {
            // Other jobs may have been put in a job's reservation, and those keep it.
            manager_.cancel(Caller::theService(), manager_.current(name), hasLapsed);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::ReservationInUse)
                log::warning("reservation {} has lapsed, but: {}", name, error.what());
        }
        pausedUntil_[own->tag] = clock_.steadyNow() + kPauseAfterFailure;
    }
}

}  // namespace gridgate
