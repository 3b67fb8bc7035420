// Exponential back-off for something that keeps failing: when to try it again, and how long it has been failing.
#pragma once

#include <algorithm>

#include "model/time.h"

namespace gridgate {

class Backoff {
public:
    static constexpr Milliseconds kFirstDelay = Seconds(1);
    static constexpr Milliseconds kLongestDelay = Seconds(30);

    // `lasted` is how long it had been failing before a restart.
    explicit Backoff(Milliseconds lasted = {}) : lasted_(lasted) {}

    // Doubles the delay. Failures that come together, as those of parallel attempts do, count as one.
    void noteFailure(Moment now, Milliseconds longestDelay = kLongestDelay) {
        const Milliseconds gap = failed_ ? now - *failed_ : Milliseconds(0);
        lasted_ += std::min(gap, kLongestGapCounted);
        if (2 * gap >= delay_) delay_ = std::clamp(2 * delay_, kFirstDelay, longestDelay);
        failed_ = now;
        due_ = now + delay_;
    }

    bool isDue(Moment now) const { return now >= due_; }

    // An attempt has begun. If it hangs, another is due after the delay.
    void noteAttempt(Moment now) { due_ = now + std::max(delay_, kFirstDelay); }

    // There is reason to think that the trouble has passed.
    void hurry() {
        if (failed_) due_ = std::min(due_, *failed_ + kFirstDelay);
    }

    // From the first failure to the latest.
    Milliseconds lasted() const { return lasted_; }

private:
    // While nothing is tried, nothing is known to be failing.
    static constexpr Milliseconds kLongestGapCounted = std::chrono::minutes(10);

    Milliseconds lasted_;
    Milliseconds delay_{};
    std::optional<Moment> failed_;
    Moment due_{};
};

// The Reason of a job that has waited for a fault until give_up_after.
inline std::string givenUpFor(Milliseconds limit, const std::string& fault) {
    return "gridgate gave up after " + readable(std::chrono::ceil<Seconds>(limit)) + " (give_up_after): " + fault;
}

}  // namespace gridgate
