#include "service/jobs/shelves.h"

#include <cassert>

namespace gridgate {

int64_t Shelves::share() const {
    constexpr int64_t kLeast = 64;
    return std::max(std::min(budget_, kLeast), budget_ / std::max<int64_t>(std::ssize(shelves_), 1));
}

bool Shelves::isFull(int64_t shelf) const {
    const auto found = shelves_.find(shelf);
    return found != shelves_.end() && (found->second.onDisk.count > 0 || found->second.inMemory >= share());
}

void Shelves::dropIfEmpty(int64_t shelf) {
    const Shelf& own = shelves_.at(shelf);
    assert(own.inMemory >= 0 && own.onDisk.count >= 0);
    if (own.inMemory == 0 && own.onDisk.count == 0) shelves_.erase(shelf);
}

// A job that has been deferred takes none of the share, since its trouble must not keep those behind it on disk.
void Shelves::countInMemory(int64_t shelf, const Job& job, int sign) {
    if (shelf <= kActiveShelf || !job.reason.empty()) return;
    shelves_[shelf].inMemory += sign;
    dropIfEmpty(shelf);
}

void Shelves::put(int64_t shelf, const JobsAlike& jobs, int64_t from) {
    Shelf& own = shelves_[shelf];
    own.onDisk = {jobs.job, own.onDisk.count + jobs.count};
    own.from = std::min(own.from, from);
}

void Shelves::take(int64_t shelf) {
    --shelves_.at(shelf).onDisk.count;
    dropIfEmpty(shelf);
}

// `from` is reset, so that it keeps the place of any job that is put on the shelf while the refill is under way.
std::optional<Shelves::Refill> Shelves::beginRefill() {
    constexpr int64_t kMostAtOnce = 1000;
    const int64_t each = share();
    for (auto& [number, shelf] : shelves_) {
        if (shelf.onDisk.count == 0 || shelf.inMemory > each / 2 || shelf.from == INT64_MAX) continue;
        return Refill{number, std::exchange(shelf.from, INT64_MAX), std::min(each - shelf.inMemory, kMostAtOnce)};
    }
    return std::nullopt;
}

void Shelves::endRefill(int64_t shelf, int64_t from) {
    if (const auto found = shelves_.find(shelf); found != shelves_.end())
        found->second.from = std::min(found->second.from, from);
}

std::map<int64_t, JobsAlike> Shelves::onDisk() const {
    std::map<int64_t, JobsAlike> all;
    for (const auto& [number, shelf] : shelves_) {
        if (shelf.onDisk.count > 0) all[number] = shelf.onDisk;
    }
    return all;
}

}  // namespace gridgate
