#include "service/http/allowance.h"

#include <cassert>

namespace gridgate::http {

Allowance::Grant::operator bool() const {
    if (!allowance_) return false;
    const Lock lock(allowance_->mutex_);
    return allowance_.get_deleter().claim->isGranted;
}

void Allowance::GiveBack::operator()(Allowance* allowance) const {
    const Lock lock(allowance->mutex_);
    if (claim->isGranted) allowance->held_ -= claim->amount;
    assert(allowance->held_ >= 0);
    (claim->isGranted ? allowance->granted_ : allowance->waiting_).erase(claim);

    for (auto next = allowance->waiting_.begin(); next != allowance->waiting_.end();) {
        const auto each = next++;
        if (!allowance->fits(each)) continue;
        allowance->grant(each);
        each->onGranted();
    }
}

// A claim that is small beside the first in line may pass it, or a single job would wait behind a flood.
bool Allowance::fits(Claims::iterator claim) const {
    const bool hasTurn = claim == waiting_.begin() || 16 * claim->amount <= waiting_.front().amount;
    return hasTurn && (held_ == 0 || held_ + claim->amount <= size_);
}

void Allowance::grant(Claims::iterator claim) {
    claim->isGranted = true;
    held_ += claim->amount;
    granted_.splice(granted_.end(), waiting_, claim);
}

Allowance::Grant Allowance::queueFor(int64_t amount, std::function<void()> onGranted) {
    const Lock lock(mutex_);
    const auto claim = waiting_.insert(waiting_.end(), {amount, std::move(onGranted)});
    if (fits(claim)) grant(claim);
    return {*this, claim};
}

Allowance::Grant Allowance::take(int64_t amount) {
    Grant grant = queueFor(amount, [] {});
    return grant ? std::move(grant) : Grant();
}

Allowance::Grant Allowance::overdraw(int64_t amount) {
    const Lock lock(mutex_);
    const auto claim = waiting_.insert(waiting_.end(), {amount});
    grant(claim);
    return {*this, claim};
}

}  // namespace gridgate::http
