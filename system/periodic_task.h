// A thread that repeats one step on a schedule, and sooner when it is woken. Any thread may call it.
#pragma once

#include <condition_variable>
#include <functional>
#include <thread>

#include "model/time.h"
#include "system/mutex.h"

namespace gridgate {

// How long a PeriodicTask pauses between the end of one step and the start of the next.
struct Schedule {
    using Duration = std::chrono::steady_clock::duration;

    Duration interval;       // the pause if nobody wakes the task
    Duration shortestGap{};  // the least pause, however often the task is woken
    int idleFactor = 0;      // the pause is also at least this many times the last step's duration
    bool followsUp = false;  // after a wake, start with short pauses and double them, since more change is likely

    // The pause after a step. `wakeAge` is how long before that step began the task was last woken. It is negative
    // for a wake that came after the step began.
    Duration gap(Duration lastStep, std::optional<Duration> wakeAge) const;

    // The duration that counts for idleFactor. It can at most double from step to step, so that one step which sat
    // out a hang does not cause a long pause.
    static Duration costOf(Duration step, Duration previousCost);
};

class PeriodicTask {
public:
    // An exception from `step` is logged under `name`, and the task goes on.
    PeriodicTask(std::string name, Schedule schedule, std::function<void()> step)
        : name_(std::move(name)), schedule_(schedule), step_(std::move(step)) {}

    // Starts the thread, which takes its first step at once.
    void start();

    // Ends the thread, after waiting for a step that is under way.
    void stop();

    // Brings the next step forward, as far as the schedule allows. It never waits.
    void wake();

    // Wakes the task, and waits up to `longest` for the end of a step that began after this call. Before start(),
    // the calling thread runs the step itself, which lets a test take one step at a time.
    void runNow(Milliseconds longest = {});

    // Waits up to `longest` until a step has ended.
    void awaitFirstStep(Milliseconds longest) const;

    // For a step that has waited in vain for an answer. Its duration does not count for idleFactor, since a long
    // pause would delay the recovery.
    void noteOutage();

    // A line for /healthz if the steps keep failing, or if the present one has taken longer than `patience`.
    std::optional<std::string> trouble(Milliseconds patience) const;

private:
    using Clock = std::chrono::steady_clock;

    void run(const std::stop_token& stop);
    void runStep();

    const std::string name_;
    const Schedule schedule_;
    const std::function<void()> step_;

    mutable Mutex mutex_;
    mutable std::condition_variable_any changed_;
    std::string lastFailure_ GUARDED_BY(mutex_);
    int failuresInARow_ GUARDED_BY(mutex_) = 0;
    std::optional<Clock::time_point> stepBegan_ GUARDED_BY(mutex_);  // while a step is under way
    std::optional<Clock::time_point> lastWake_ GUARDED_BY(mutex_);
    Clock::time_point lastCompletedBegan_ GUARDED_BY(mutex_);
    bool started_ GUARDED_BY(mutex_) = false;
    bool metOutage_ GUARDED_BY(mutex_) = false;
    std::jthread thread_;
};

}  // namespace gridgate
