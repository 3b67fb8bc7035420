#include "service/records/shelf.h"

namespace gridgate {
namespace {

// FNV-1a, since std::hash may differ from one build to the next. It is above zero.
int64_t lastingHash(std::initializer_list<std::string_view> texts) {
    constexpr uint64_t kPrime = 0x100000001b3;
    uint64_t hash = 0xcbf29ce484222325;
    for (const std::string_view text : texts) {
        for (const char each : text) hash = (hash ^ static_cast<unsigned char>(each)) * kPrime;
        hash *= kPrime;
    }
    return static_cast<int64_t>(hash >> 1U | 1U);
}

bool isDormant(const Job& job) {
    const bool waits = job.subState == SubState::Accepted || (job.subState == SubState::Held && job.nativeId.empty());
    const bool isWatched = job.isBlocked || (job.ties && job.ties->maxRunning) || job.delegation || job.yield;
    return waits && !isWatched && !job.isSweep() && job.reservation.empty() && job.demand;
}

}  // namespace

int64_t shelfOf(Outcome outcome) {
    return -lastingHash({nameOf(outcome)});
}

int64_t shelfOf(const Job& job) {
    if (job.isEnded()) return shelfOf(job.outcome.value());
    if (!isDormant(job)) return kActiveShelf;
    const Demand& demand = job.demand.value();
    return lastingHash({nameOf(job.subState), job.owner, job.account, job.vo(),
                        job.membership ? job.membership->fqan : "", job.queue, demand.namesQueue ? "named" : "",
                        std::to_string(demand.category)});
}

}  // namespace gridgate
