// Decides which waiting jobs start. They go in order of arrival; a later one may pass if that delays neither a
// reservation nor the first job that is waiting. A job with no wall time is taken to run for ever.
// GPUs are not booked ahead: a waiting job keeps the free ones that it needs from later jobs.
#pragma once

#include "backends/local/calendar.h"
#include "backends/local/gpu_pool.h"

namespace gridgate::local {

struct Decision {
    enum class Kind { Start, Wait, TooLarge, Never };

    Kind kind = Kind::Start;
    std::string reason{};
    std::optional<Instant> estimatedStart{};
    Cause cause = Cause::Unstated;
    std::vector<int64_t> gpus{};  // for a job that starts
};

// One pass at one moment. It refers to the reservations, which must not change meanwhile.
class Placement {
public:
    // `active` are the jobs that take room now.
    Placement(Room machine, const std::vector<const LocalJob*>& active, const LocalReservations& reservations,
              Instant now, std::optional<Bytes> memoryFloor = {}, const Strings& gpuModels = {});

    // Call it for the queued jobs in order. It books the room of those that may start.
    Decision place(const LocalJob& job);

    // False when no job at all could start now.
    bool hasAFreeCpu() const { return usedCpus_ < capacity_.cpus; }

    // The slots and memory that no running job or reservation has at any moment of the window.
    Room unbooked(Interval window) const;

private:
    struct Share {
        Calendar* calendar;
        Room room;
    };

    const LocalReservation* reservationOf(const LocalJob& job) const;
    std::vector<Share> sharesOf(const LocalJob& job);
    Instant endOf(const LocalJob& job, Instant start) const;
    Decision waitForGpus(const LocalJob& job) const;
    Decision wait(const LocalJob& job, const Share& lacking, Instant end);

    Room capacity_;
    const LocalReservations& reservations_;
    Instant now_;
    std::optional<Bytes> memoryFloor_;
    Bytes reservedMemory_;
    int64_t usedCpus_;
    Calendar machine_;
    GpuPool gpus_;
    std::map<std::string, Calendar> insideReservation_;
    std::set<const Calendar*> promised_;
};

}  // namespace gridgate::local
