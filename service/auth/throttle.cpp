#include "service/auth/throttle.h"

#include <array>

#include "model/error.h"

namespace gridgate {
namespace {

constexpr Seconds kLongestRefusal(300);
constexpr std::chrono::hours kForgottenAfter(1);

// What failures are counted by, and how many each may have without a wait.
std::array<std::pair<std::string, int64_t>, 3> talliesFor(const std::string& address, const std::string& name) {
    return {{{fmt::format("{} {}", address, name), 5}, {address, 50}, {" " + name, 50}}};
}

}  // namespace

void Throttle::check(const std::string& address, const std::string& name, Moment now) {
    const Lock lock(mutex_);
    for (const auto& [key, free] : talliesFor(address, name)) {
        const auto found = failures_.find(key);
        if (found == failures_.end() || now >= found->second.refusedUntil) continue;
        fail(ErrorKind::NotAuthorized, "too many failed attempts; try again in {}",
             readable(std::chrono::ceil<Seconds>(found->second.refusedUntil - now)));
    }
}

void Throttle::noteFailure(const std::string& address, const std::string& name, Moment now) {
    const Lock lock(mutex_);
    if (now - pruned_ > std::chrono::minutes(1)) {
        std::erase_if(failures_, [&](const auto& entry) { return now - entry.second.last > kForgottenAfter; });
        pruned_ = now;
    }
    for (const auto& [key, free] : talliesFor(address, name)) {
        Failures& failures = failures_[key];
        failures.last = now;
        if (const int64_t excess = ++failures.count - free; excess >= 0)
            failures.refusedUntil = now + std::min(kLongestRefusal, Seconds(1 << std::min<int64_t>(excess, 16)));
    }
}

}  // namespace gridgate
