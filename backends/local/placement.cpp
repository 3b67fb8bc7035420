#include "backends/local/placement.h"

#include <fmt/core.h>

#include "backends/gpus.h"

namespace gridgate::local {
namespace {

constexpr Milliseconds kForever = 10 * kLongestDuration;

bool exceeds(Room need, Room room) {
    return need.cpus > room.cpus || need.memory > room.memory;
}

}  // namespace

Placement::Placement(Room machine, const std::vector<const LocalJob*>& active, const LocalReservations& reservations,
                     Instant now, std::optional<Bytes> memoryFloor, const Strings& gpuModels)
    : capacity_(machine),
      reservations_(reservations),
      now_(now),
      memoryFloor_(memoryFloor),
      reservedMemory_(roomTakenBy(active).memory),
      usedCpus_(roomTakenBy(active).cpus),
      machine_(machine, now),
      gpus_(gpuModels, active) {
    for (const auto& [id, reservation] : reservations)
        machine_.book(Booker::Reservation, reservation.start, reservation.end, reservation.room);
    for (const LocalJob* each : active) {
        const LocalJob& job = *each;
        const Instant end = std::max(endOf(job, job.started.value_or(now)), now + Milliseconds(1));
        for (const Share& share : sharesOf(job)) share.calendar->book(Booker::RunningJob, now, end, share.room);
    }
}

const LocalReservation* Placement::reservationOf(const LocalJob& job) const {
    const auto found = reservations_.find(job.reservation);
    return found == reservations_.end() ? nullptr : &found->second;
}

std::vector<Placement::Share> Placement::sharesOf(const LocalJob& job) {
    const LocalReservation* reservation = reservationOf(job);
    if (reservation == nullptr) return {{&machine_, job.need}};
    const Room room = reservation->room;
    const Room usable{room.cpus, room.memory.count > 0 ? room.memory : capacity_.memory};
    const Share inside{&insideReservation_.try_emplace(reservation->id, usable, now_).first->second, job.need};
    if (room.memory.count > 0) return {inside};
    return {inside, {&machine_, {0, job.need.memory}}};
}

Instant Placement::endOf(const LocalJob& job, Instant start) const {
    const Instant end = start + (job.wallTime ? *job.wallTime : kForever);
    const LocalReservation* reservation = reservationOf(job);
    return reservation == nullptr ? end : std::min<Instant>(end, reservation->end);
}

Decision Placement::place(const LocalJob& job) {
    const LocalReservation* reservation = reservationOf(job);
    if (!job.reservation.empty() && reservation == nullptr) {
        return {Decision::Kind::Never, fmt::format("reservation {} ended before the job could start", job.reservation)};
    }
    if (exceeds(job.need, capacity_))
        return {Decision::Kind::TooLarge,
                "the machine no longer has the room that it needs (local.cpus, local.memory)"};
    if (job.gpuCount > gpus_.total(job.gpuModel))
        return {Decision::Kind::TooLarge, "the machine no longer has the GPUs that it needs (local.gpus)"};
    if (reservation != nullptr && now_ < reservation->start) {
        const std::string start = formatTime(reservation->start);
        return {Decision::Kind::Wait, fmt::format("reservation {} starts at {}", reservation->id, start),
                reservation->start};
    }
    const std::vector<int64_t> gpus = gpus_.choose(job);
    if (job.gpuCount > std::ssize(gpus)) {
        gpus_.keep(gpus);
        return waitForGpus(job);
    }
    // The extra moment keeps an endless job from slipping in before another that starts "after for ever".
    const Instant end = endOf(job, now_ + Milliseconds(job.wallTime ? 0 : 1));
    const std::vector<Share> shares = sharesOf(job);
    for (const Share& share : shares) {
        if (share.calendar->fits(now_, end, share.room)) continue;
        // A reservation may be in the way for days, and the GPUs are not left idle for that long.
        if (!gpus.empty() && !share.calendar->fits(now_, end, share.room, Booker::RunningJob)) gpus_.keep(gpus);
        return wait(job, share, end);
    }
    if (const Bytes left{capacity_.memory.count - reservedMemory_.count};
        reservedMemory_.count > 0 && left < memoryFloor_) {
        return {Decision::Kind::Wait, fmt::format("waiting for memory: other jobs have reserved all but {}, and "
                                                  "health.memory_floor is {}",
                                                  readable(left), readable(*memoryFloor_))};
    }
    reservedMemory_.count += job.need.memory.count;
    usedCpus_ += job.need.cpus;
    for (const Share& share : shares) share.calendar->book(Booker::RunningJob, now_, endOf(job, now_), share.room);
    gpus_.take(gpus);
    return {.gpus = gpus};
}

Decision Placement::waitForGpus(const LocalJob& job) const {
    const int64_t unused = gpus_.unused(job.gpuModel);
    if (unused >= job.gpuCount)
        return {.kind = Decision::Kind::Wait, .reason = "waiting behind an earlier job", .cause = Cause::Priority};
    return {Decision::Kind::Wait, fmt::format("waiting for GPUs: it needs {}, and other jobs leave {}",
                                              countedGpus(job.gpuCount.value(), job.gpuModel), unused)};
}

Decision Placement::wait(const LocalJob& job, const Share& lacking, Instant end) {
    Calendar& calendar = *lacking.calendar;
    const Room need = lacking.room;
    const Room idle = calendar.freeDuring(now_, end, Booker::RunningJob);
    Decision decision{Decision::Kind::Wait};
    if (need.cpus > idle.cpus) {
        decision.reason = fmt::format("waiting for CPUs: it needs {}, and other jobs leave {}", need.cpus, idle.cpus);
    } else if (need.memory > idle.memory) {
        decision.reason = fmt::format("waiting for memory: it needs {}, and other jobs leave {}", readable(need.memory),
                                      readable(idle.memory));
    } else if (!calendar.fits(now_, now_ + Milliseconds(1), need, Booker::Reservation)) {
        decision.reason = "waiting for a reservation to end, which has the room that it needs";
    } else if (!calendar.fits(now_, end, need, Booker::Reservation)) {
        decision.reason = job.wallTime ? "it would still run when a reservation starts; a shorter wall time may fit"
                                       : "it has no wall time, so it might run into a reservation; give it one";
    } else {
        decision.reason = "waiting behind an earlier job";
        decision.cause = Cause::Priority;
    }
    if (promised_.insert(&calendar).second) {
        const Instant start = calendar.earliest(end - now_, need);
        calendar.book(Booker::WaitingJob, start, start + (end - now_), need);
        if (start - now_ <= kLongestDuration) decision.estimatedStart = std::chrono::ceil<Seconds>(start);
    }
    return decision;
}

Room Placement::unbooked(Interval window) const {
    return machine_.freeDuring(std::max<Instant>(window.start, now_), window.end, Booker::Reservation);
}

}  // namespace gridgate::local
