#include "service/http/allowance.h"

#include <cassert>

namespace gridgate::http {

Allowance::Grant::operator bool() const {
    if (!allowance_) return false;
    const Lock lock(allowance_->mutex_);
    return allowance_.get_deleter().entry->isGranted;
}

void Allowance::GiveBack::operator()(Allowance* allowance) const {
    const Lock lock(allowance->mutex_);
    if (entry->isGranted) allowance->held_ -= entry->amount;
    assert(allowance->held_ >= 0);
    (entry->isGranted ? allowance->granted_ : allowance->waiting_).erase(entry);

    for (auto next = allowance->waiting_.begin(); next != allowance->waiting_.end();) {
        const auto each = next++;
        if (!allowance->fits(each)) continue;
        allowance->grant(each);
        each->onGranted();
    }
}

// An amount that is small beside the first in line may pass it, or a single job would wait behind a flood.
bool Allowance::fits(Entries::iterator entry) const {
    const bool hasTurn = entry == waiting_.begin() || 16 * entry->amount <= waiting_.front().amount;
    return hasTurn && (held_ == 0 || held_ + entry->amount <= size_);
}

void Allowance::grant(Entries::iterator entry) {
    entry->isGranted = true;
    held_ += entry->amount;
    granted_.splice(granted_.end(), waiting_, entry);
}

Allowance::Grant Allowance::queueFor(int64_t amount, std::function<void()> onGranted) {
    const Lock lock(mutex_);
    const auto entry = waiting_.insert(waiting_.end(), {amount, std::move(onGranted)});
    if (fits(entry)) grant(entry);
    return {*this, entry};
}

Allowance::Grant Allowance::take(int64_t amount) {
    Grant grant = queueFor(amount, [] {});
    return grant ? std::move(grant) : Grant();
}

Allowance::Grant Allowance::overdraw(int64_t amount) {
    const Lock lock(mutex_);
    const auto entry = waiting_.insert(waiting_.end(), {amount});
    grant(entry);
    return {*this, entry};
}

}  // namespace gridgate::http
