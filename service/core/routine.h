// A thread that repeats one step at a pace, and sooner when there is news. Any thread may call it.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "model/time.h"

namespace gridgate {

struct Pace {
    using Duration = std::chrono::steady_clock::duration;

    Duration interval;       // the gap while nothing is known to have changed
    Duration shortestGap{};  // however much news there is
    int restFactor = 0;      // and the gap is at least this many times the last step's duration
    bool followsUp = false;  // after news the gap doubles up to the interval, since more change is likely

    // `newsAge` is how old the latest news was when the last step began; it is negative if that came later.
    Duration gap(Duration lastStep, std::optional<Duration> newsAge) const;

    // The duration that a step counts for. A long one among short ones has only sat out a hang.
    static Duration costOf(Duration step, Duration previousCost);
};

class Routine {
public:
    // An exception from the step is logged under `name`.
    Routine(std::string name, Pace pace, std::function<void()> step)
        : name_(std::move(name)), pace_(pace), step_(std::move(step)) {}

    // Until this is called there is no thread, and the owner may run the step itself.
    void start();

    // Waits for a step that is under way.
    void stop();

    void nudge();

    // Called by a step that got no answer. The time that it waited then earns no rest, which would delay recovery.
    void noteOutage();

    // Nudges, and waits at most that long for a whole step. Without a thread, it runs the step.
    void refresh(Milliseconds longest);

    void awaitFirstStep(Milliseconds longest);

    // Says so if its steps keep failing, or one has taken longer than `patience`.
    std::optional<std::string> trouble(Milliseconds patience) const;

private:
    using Clock = std::chrono::steady_clock;

    void run(const std::stop_token& stop);
    void runStep();

    const std::string name_;
    const Pace pace_;
    const std::function<void()> step_;

    mutable std::mutex mutex_;
    std::string lastFailure_;
    int failuresInARow_ = 0;
    std::optional<Clock::time_point> stepBegan_;  // while one is under way
    std::condition_variable_any changed_;
    std::optional<Clock::time_point> news_;
    Clock::time_point lastCompletedBegan_;
    bool started_ = false;
    bool metOutage_ = false;
    std::jthread thread_;
};

}  // namespace gridgate
