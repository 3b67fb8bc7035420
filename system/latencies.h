// Histograms of how long things take, by name. The names must come from a fixed set. Threads may share it.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <string>

#include "system/mutex.h"

namespace gridgate {

struct Histogram {
    static constexpr std::array kBounds = {0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0};  // seconds

    std::array<int64_t, kBounds.size() + 1> counts{};  // up to each bound, and above the one before
    double seconds = 0;
    int64_t failures = 0;
};

using Histograms = std::map<std::string, Histogram>;

class Latencies {
public:
    using Clock = std::chrono::steady_clock;

    void add(const std::string& name, Clock::time_point began, bool hasFailed) {
        const double seconds = std::chrono::duration<double>(Clock::now() - began).count();
        const Lock lock(mutex_);
        Histogram& histogram = histograms_[name];
        ++histogram.counts.at(std::ranges::lower_bound(Histogram::kBounds, seconds) - Histogram::kBounds.begin());
        histogram.seconds += seconds;
        if (hasFailed) ++histogram.failures;
    }

    Histograms soFar() const {
        const Lock lock(mutex_);
        return histograms_;
    }

private:
    mutable Mutex mutex_;
    Histograms histograms_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
