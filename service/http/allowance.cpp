#include "service/http/allowance.h"

namespace gridgate::http {

void Allowance::GiveBack::operator()(Allowance* allowance) const {
    const std::lock_guard lock(allowance->mutex_);
    allowance->held_ -= amount;
    allowance->changed_.notify_all();
}

Allowance::Share Allowance::take(int64_t amount, Milliseconds patience) {
    std::unique_lock lock(mutex_);
    const auto place = waiting_.insert(waiting_.end(), amount);
    // One that is small beside the first in line may pass it, or a single job would wait behind a flood.
    const auto fits = [&] {
        const bool hasTurn = place == waiting_.begin() || 16 * amount <= waiting_.front();
        return hasTurn && (held_ == 0 || held_ + amount <= size_);
    };
    changed_.wait_for(lock, patience, [&] { return waitsEnded_ || fits(); });
    const bool isGranted = fits();
    waiting_.erase(place);
    changed_.notify_all();
    if (isGranted) held_ += amount;
    return {isGranted ? this : nullptr, GiveBack{amount}};
}

Allowance::Share Allowance::overdraw(int64_t amount) {
    const std::lock_guard lock(mutex_);
    held_ += amount;
    return {this, GiveBack{amount}};
}

void Allowance::endWaits() {
    const std::lock_guard lock(mutex_);
    waitsEnded_ = true;
    changed_.notify_all();
}

}  // namespace gridgate::http
