#include "service/auth/leases.h"

#include "config/map_file.h"
#include "system/log.h"

namespace gridgate {

Leases::Leases(Store& store, const TimeSource& clock) : store_(store), clock_(clock) {
    for (const Lease& lease : store.loadLeases()) entries_[lease.account] = {lease, comparableName(lease.identity)};
}

Leases::Held Leases::take(const std::string& identity, const Strings& accounts, bool mayLease) {
    const std::string holder = comparableName(identity);
    const Lock lock(mutex_);
    Strings vacant;
    for (const std::string& account : accounts) {
        const auto found = entries_.find(account);
        if (found == entries_.end()) {
            vacant.push_back(account);
        } else if (Entry& entry = found->second; entry.holder == holder) {
            entry.lease = {account, identity, clock_.time()};
            entry.isSaved = false;
            return {account, entry.hold};
        }
    }
    if (vacant.empty() || !mayLease) return {};
    const Lease lease{vacant.front(), identity, clock_.time()};
    store_.saveLeases({lease});
    log::info("the pool account {} is leased to {}", lease.account, identity);
    if (vacant.size() == 1)
        log::warning("{} was the last free account of its pool; see gridgate admin leases", lease.account);
    return {lease.account, (entries_[lease.account] = {lease, holder}).hold};
}

std::vector<Lease> Leases::all() const {
    const Lock lock(mutex_);
    std::vector<Lease> leases;
    leases.reserve(entries_.size());
    for (const auto& [account, entry] : entries_) leases.push_back(entry.lease);
    return leases;
}

int64_t Leases::freeAmong(const Strings& accounts) const {
    const Lock lock(mutex_);
    int64_t count = 0;
    for (const std::string& account : accounts) count += entries_.contains(account) ? 0 : 1;
    return count;
}

bool Leases::free(const Lease& lease, const std::function<bool()>& isUnneeded) {
    const Lock lock(mutex_);
    const auto found = entries_.find(lease.account);
    if (found == entries_.end() || found->second.holder != comparableName(lease.identity)) return false;
    if (found->second.hold.use_count() > 1 || !isUnneeded()) return false;
    store_.removeLease(lease.account);
    entries_.erase(found);
    log::info("the pool account {} is no longer leased to {}", lease.account, lease.identity);
    return true;
}

void Leases::saveUses() {
    const Lock lock(mutex_);
    std::vector<Lease> used;
    for (const auto& [account, entry] : entries_) {
        if (!entry.isSaved) used.push_back(entry.lease);
    }
    if (!used.empty()) store_.saveLeases(used);
    for (auto& [account, entry] : entries_) entry.isSaved = true;
}

}  // namespace gridgate
