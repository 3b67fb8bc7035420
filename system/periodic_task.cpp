#include "system/periodic_task.h"

#include <utility>

#include "system/log.h"

namespace gridgate {

Schedule::Duration Schedule::gap(Duration lastStep, std::optional<Duration> wakeAge) const {
    constexpr Duration kFirstFollowUp = Milliseconds(250);
    Duration wanted = interval;
    if (wakeAge && followsUp) wanted = std::min(interval, std::max(kFirstFollowUp, *wakeAge));
    if (wakeAge && *wakeAge < Duration(0)) wanted = Duration(0);
    return std::max({wanted, shortestGap, lastStep * idleFactor});
}

Schedule::Duration Schedule::costOf(Duration step, Duration previousCost) {
    return std::min(step, 2 * previousCost + Seconds(2));
}

void PeriodicTask::start() {
    const Lock lock(mutex_);
    started_ = true;
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void PeriodicTask::stop() {
    thread_.request_stop();
    if (thread_.joinable()) thread_.join();
}

void PeriodicTask::wake() {
    const Lock lock(mutex_);
    lastWake_ = Clock::now();
    changed_.notify_all();
}

void PeriodicTask::noteOutage() {
    const Lock lock(mutex_);
    metOutage_ = true;
}

void PeriodicTask::runNow(Milliseconds longest) {
    const Clock::time_point asked = Clock::now();
    wake();
    Lock lock(mutex_);
    if (started_) {
        changed_.wait_for(lock, longest, [&]() REQUIRES(mutex_) { return lastCompletedBegan_ >= asked; });
    } else {
        lock.unlock();
        runStep();
    }
}

void PeriodicTask::awaitFirstStep(Milliseconds longest) const {
    Lock lock(mutex_);
    changed_.wait_for(lock, longest, [&]() REQUIRES(mutex_) { return lastCompletedBegan_ != Clock::time_point(); });
}

std::optional<std::string> PeriodicTask::trouble(Milliseconds patience) const {
    const Lock lock(mutex_);
    if (stepBegan_ && Clock::now() - *stepBegan_ > patience) return name_ + " is stuck";
    if (failuresInARow_ > 1) return name_ + " keeps failing; the log says why";
    return std::nullopt;
}

void PeriodicTask::runStep() {
    Lock lock(mutex_);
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

void PeriodicTask::run(const std::stop_token& stop) {
    Schedule::Duration cost{};
    while (!stop.stop_requested()) {
        const Clock::time_point began = Clock::now();
        runStep();
        const Clock::time_point finished = Clock::now();

        Lock lock(mutex_);
        cost = std::exchange(metOutage_, false) ? Schedule::Duration() : Schedule::costOf(finished - began, cost);
        lastCompletedBegan_ = began;
        changed_.notify_all();
        const auto due = [&] {
            mutex_.assumeHeld();
            return finished + schedule_.gap(cost, lastWake_ ? std::optional(began - *lastWake_) : std::nullopt);
        };
        for (auto planned = due(); changed_.wait_until(lock, stop, planned, [&] { return due() < planned; });) {
            planned = due();
        }
    }
}

}  // namespace gridgate
