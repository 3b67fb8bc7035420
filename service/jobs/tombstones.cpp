#include "service/jobs/tombstones.h"

namespace gridgate {
namespace {

constexpr std::chrono::hours kShortestLife(1);

// A sweep's tombstone stands for its members.
std::string idOnTombstone(const std::string& id) {
    return MemberId::isOne(id) ? sweepOf(id) : id;
}

}  // namespace

Tombstones::Tombstones(Store& store, const TimeSource& clock) : store_(store), clock_(clock) {
    add(store.loadTombstones());
}

void Tombstones::add(const std::vector<Tombstone>& stored) {
    const Lock lock(mutex_);
    for (const Tombstone& each : stored) byId_[each.id] = each;
}

std::optional<std::string> Tombstones::accountOf(const std::string& id) const {
    const Lock lock(mutex_);
    const auto found = byId_.find(idOnTombstone(id));
    return found == byId_.end() ? std::nullopt : std::optional(found->second.account);
}

void Tombstones::dropUnlisted(const Strings& listed) {
    std::set<std::string> needed;
    for (const std::string& id : listed) needed.insert(idOnTombstone(id));
    const Time old = clock_.time() - kShortestLife;
    Strings dropped;
    Lock lock(mutex_);
    for (const auto& [id, tombstone] : byId_) {
        if (tombstone.removed < old && !needed.contains(id)) dropped.push_back(id);
    }
    lock.unlock();
    if (dropped.empty()) return;
    store_.dropTombstones(dropped);
    lock.lock();
    for (const std::string& id : dropped) byId_.erase(id);
}

}  // namespace gridgate
