#include "service/core/routine.h"

#include <utility>

#include "system/log.h"

namespace gridgate {

Pace::Duration Pace::gap(Duration lastStep, std::optional<Duration> newsAge) const {
    constexpr Duration kFirstFollowUp = Milliseconds(250);
    Duration wanted = interval;
    if (newsAge && followsUp) wanted = std::min(interval, std::max(kFirstFollowUp, *newsAge));
    if (newsAge && *newsAge < Duration(0)) wanted = Duration(0);
    return std::max({wanted, shortestGap, lastStep * restFactor});
}

Pace::Duration Pace::costOf(Duration step, Duration previousCost) {
    return std::min(step, 2 * previousCost + Seconds(2));
}

void Routine::start() {
    const std::lock_guard lock(mutex_);
    started_ = true;
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void Routine::stop() {
    thread_.request_stop();
    if (thread_.joinable()) thread_.join();
}

void Routine::nudge() {
    const std::lock_guard lock(mutex_);
    news_ = Clock::now();
    changed_.notify_all();
}

void Routine::noteOutage() {
    const std::lock_guard lock(mutex_);
    metOutage_ = true;
}

void Routine::refresh(Milliseconds longest) {
    const Clock::time_point asked = Clock::now();
    nudge();
    std::unique_lock lock(mutex_);
    if (started_) {
        changed_.wait_for(lock, longest, [&] { return lastCompletedBegan_ >= asked; });
    } else {
        lock.unlock();
        runStep();
    }
}

void Routine::awaitFirstStep(Milliseconds longest) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, longest, [&] { return lastCompletedBegan_ != Clock::time_point(); });
}

std::optional<std::string> Routine::trouble(Milliseconds patience) const {
    const std::lock_guard lock(mutex_);
    if (stepBegan_ && Clock::now() - *stepBegan_ > patience) return name_ + " is stuck";
    if (failuresInARow_ > 1) return name_ + " keeps failing; the log says why";
    return std::nullopt;
}

void Routine::runStep() {
    std::unique_lock lock(mutex_);
    stepBegan_ = Clock::now();
    lock.unlock();
    std::string failure;
    try {
        step_();
    } catch (const std::exception& error) {
        failure = error.what();
    }
    lock.lock();
    stepBegan_.reset();
    failuresInARow_ = failure.empty() ? 0 : failuresInARow_ + 1;
    if (std::exchange(lastFailure_, failure) != failure && !failure.empty()) log::error("{}: {}", name_, failure);
}

void Routine::run(const std::stop_token& stop) {
    Pace::Duration cost{};
    while (!stop.stop_requested()) {
        const Clock::time_point began = Clock::now();
        runStep();
        const Clock::time_point finished = Clock::now();

        std::unique_lock lock(mutex_);
        cost = std::exchange(metOutage_, false) ? Pace::Duration() : Pace::costOf(finished - began, cost);
        lastCompletedBegan_ = began;
        changed_.notify_all();
        const auto due = [&] {
            return finished + pace_.gap(cost, news_ ? std::optional(began - *news_) : std::nullopt);
        };
        for (auto planned = due(); changed_.wait_until(lock, stop, planned, [&] { return due() < planned; });) {
            planned = due();
        }
    }
}

}  // namespace gridgate
