// Threads for work that may be slow or hang, shared out so that one account's work never holds up another's.
//
// Accounts take turns, and so do the groups of tasks within an account, so a single job does not queue behind a large
// sweep. A task that has run for longer than `patience` no longer counts against the widths: others start beside it, up
// to a hard limit for the account. Threads are made as they are needed, and end when they have been idle for a while.
// Any thread may call it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <thread>

#include "model/time.h"
#include "system/mutex.h"

namespace gridgate {

class TaskPool {
public:
    struct Limits {
        int64_t widthPerAccount;  // how many tasks run at once
        int64_t width;
        int64_t backlog = 0;  // with fewer waiting, an account's tasks run one at a time, and so keep their order
        Milliseconds patience = Seconds(1);
        int64_t mostPerAccount = 32;
    };

    // An exception from a task is logged under `name`.
    TaskPool(std::string name, Limits limits) : name_(std::move(name)), limits_(limits) {}
    ~TaskPool() { stop(); }

    // Until this is called there are no threads, and post() runs its task itself.
    void start();

    // Drops the tasks that have not begun, and waits for the others.
    void stop();

    void post(const std::string& account, const std::string& group, std::function<void()> task);

private:
    using Clock = std::chrono::steady_clock;
    using Task = std::function<void()>;

    struct Queues {
        std::map<std::string, std::deque<Task>> byGroup;
        std::string lastGroup;
        int64_t waiting = 0;
    };

    struct Running {
        std::string account;
        Clock::time_point began;
    };

    std::map<std::string, Queues>::iterator nextAccount() REQUIRES(mutex_);
    Task takeFrom(std::map<std::string, Queues>::iterator account) REQUIRES(mutex_);
    void addThread() REQUIRES(mutex_);

    void work(std::list<std::thread>::iterator self);
    void run(const Task& task) const;

    const std::string name_;
    const Limits limits_;

    Mutex mutex_;
    std::condition_variable posted_;
    std::condition_variable threadEnded_;
    std::map<std::string, Queues> byAccount_ GUARDED_BY(mutex_);  // only those with tasks waiting
    std::string lastAccount_ GUARDED_BY(mutex_);
    std::list<Running> running_ GUARDED_BY(mutex_);
    std::list<std::thread> threads_ GUARDED_BY(mutex_);
    std::list<std::thread> ended_ GUARDED_BY(mutex_);  // yet to be joined
    bool started_ GUARDED_BY(mutex_) = false;
    bool stopped_ GUARDED_BY(mutex_) = false;
};

}  // namespace gridgate
