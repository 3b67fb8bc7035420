// Runs many connections on few threads. Any thread may call it.
//
// A connection is a Source: it does what it can without waiting, and then says what it is waiting for. Until that
// comes, it costs an entry in epoll and no thread.
//
// All idle threads wait in epoll together, and the one that gets an event runs the source itself, so a request is never
// handed from thread to thread. A source may block while it works, on the store or the scheduler. Therefore a thread
// that takes an event starts another if none would be left waiting. Spare threads end after a few idle seconds.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <set>
#include <thread>
#include <unordered_map>

#include "system/descriptor.h"
#include "system/mutex.h"

namespace gridgate::http {

class EventLoop {
public:
    using Clock = std::chrono::steady_clock;

    // A source is resumed at the first of these, when it is woken, and when its descriptor fails.
    struct Wait {
        uint32_t events;  // epoll's
        Clock::time_point deadline = Clock::time_point::max();
    };

    class Source {
    public:
        virtual ~Source() = default;

        // Gives nothing once the source is finished, and it is then destroyed. It is never called by two threads at
        // once. It may be called although nothing has happened, and so must look for itself.
        virtual std::optional<Wait> resume() = 0;

        // Called last, once the loop no longer watches the descriptor. So the source may hand it to another thread.
        virtual void leave() noexcept {}
    };

    // Has a source resumed soon. It may be called from any thread, even after the source has gone.
    using Waker = std::function<void()>;

    // Throws Error if it cannot have its descriptors or its first thread.
    EventLoop();

    // Waits until every source has finished.
    ~EventLoop();

    // `make` gives the source, which owns the descriptor. Throws Error if epoll has no room for it.
    void add(int descriptor, Wait first, const std::function<std::unique_ptr<Source>(Waker)>& make);

    void wakeAll();

private:
    using Id = uint64_t;

    struct Entry {
        int descriptor;
        std::unique_ptr<Source> source;
        Clock::time_point deadline = Clock::time_point::max();
        bool isRunning = false;
        bool isWoken = false;  // while it was running
    };

    void work(std::list<std::thread>::iterator self);
    void run(Id id, Entry& entry);
    void wake(Id id);
    void wake(Id id, Entry& entry) REQUIRES(mutex_);
    Entry* takeEntry(Id& id) REQUIRES(mutex_);
    void setDeadline(Id id, Entry& entry, Clock::time_point deadline) REQUIRES(mutex_);
    void setTimer(Clock::time_point time) REQUIRES(mutex_);
    bool addThread() REQUIRES(mutex_);

    const Descriptor epoll_;
    const Descriptor timer_;

    Mutex mutex_;
    std::condition_variable somethingEnded_;  // a source, or a thread
    std::unordered_map<Id, Entry> entries_ GUARDED_BY(mutex_);
    std::set<std::pair<Clock::time_point, Id>> deadlines_ GUARDED_BY(mutex_);
    Clock::time_point timerSetFor_ GUARDED_BY(mutex_) = Clock::time_point::max();
    Id lastId_ GUARDED_BY(mutex_) = 0;
    std::list<std::thread> threads_ GUARDED_BY(mutex_);
    std::thread lastEnded_ GUARDED_BY(mutex_);  // yet to be joined
    int64_t idleThreads_ GUARDED_BY(mutex_) = 0;
    bool isStopping_ GUARDED_BY(mutex_) = false;
};

}  // namespace gridgate::http
