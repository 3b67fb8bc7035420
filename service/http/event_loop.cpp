#include "service/http/event_loop.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "model/error.h"
#include "system/log.h"

namespace gridgate::http {
namespace {

constexpr uint64_t kTimerId = 0;
constexpr Milliseconds kLongestIdleThread(5000);

bool watchDescriptor(const Descriptor& epoll, int operation, int descriptor, uint32_t events, uint64_t id) {
    epoll_event event{events, {.u64 = id}};
    return ::epoll_ctl(epoll.get(), operation, descriptor, &event) == 0;
}

}  // namespace

// The timer is edge-triggered, so each expiry wakes one thread. That thread takes one deadline, and sets the timer
// again.
EventLoop::EventLoop()
    : epoll_(::epoll_create1(EPOLL_CLOEXEC)), timer_(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)) {
    if (!epoll_ || !timer_ || !watchDescriptor(epoll_, EPOLL_CTL_ADD, timer_.get(), EPOLLIN | EPOLLET, kTimerId))
        failWithErrno("set up", "the HTTP server");
    const Lock lock(mutex_);
    if (!addThread()) fail(ErrorKind::Unavailable, "cannot start a thread for the HTTP server");
}

EventLoop::~EventLoop() {
    Lock lock(mutex_);
    while (!entries_.empty()) somethingEnded_.wait(lock);
    isStopping_ = true;
    setTimer(Clock::now());
    while (!threads_.empty()) somethingEnded_.wait(lock);
    std::thread last = std::move(lastEnded_);
    lock.unlock();
    last.join();
}

void EventLoop::add(int descriptor, Wait first, const std::function<std::unique_ptr<Source>(Waker)>& make) {
    Lock lock(mutex_);
    const Id id = ++lastId_;
    lock.unlock();
    std::unique_ptr<Source> source = make([this, id] { wake(id); });

    // On a failure the source is destroyed without the mutex, since it may wake others as it goes.
    const Lock again(mutex_);
    if (!watchDescriptor(epoll_, EPOLL_CTL_ADD, descriptor, first.events | EPOLLONESHOT, id))
        failWithErrno("watch", "a connection");
    Entry& entry = entries_[id];
    entry.descriptor = descriptor;
    entry.source = std::move(source);
    setDeadline(id, entry, first.deadline);
}

void EventLoop::wake(Id id) {
    const Lock lock(mutex_);
    if (const auto found = entries_.find(id); found != entries_.end()) wake(id, found->second);
}

void EventLoop::wakeAll() {
    const Lock lock(mutex_);
    for (auto& [id, entry] : entries_) wake(id, entry);
}

void EventLoop::wake(Id id, Entry& entry) {
    if (entry.isRunning) {
        entry.isWoken = true;
    } else {
        setDeadline(id, entry, std::min(entry.deadline, Clock::now()));
    }
}

// The timer is only ever brought forward here. If it then expires with nothing due, it is just set again.
void EventLoop::setDeadline(Id id, Entry& entry, Clock::time_point deadline) {
    deadlines_.erase({std::exchange(entry.deadline, deadline), id});
    if (deadline == Clock::time_point::max()) return;
    deadlines_.emplace(deadline, id);
    if (deadline < timerSetFor_) setTimer(deadline);
}

void EventLoop::setTimer(Clock::time_point time) {
    using std::chrono::nanoseconds;
    timerSetFor_ = time;
    const nanoseconds delay = std::max<nanoseconds>(time - Clock::now(), nanoseconds(1));  // zero would stop it
    const itimerspec setting{{}, {delay / Seconds(1), (delay % Seconds(1)).count()}};
    ::timerfd_settime(timer_.get(), 0, &setting, nullptr);
}

// Marks the source that an event is for as running. For the timer's event, that is the first source whose deadline has
// come, and `id` is set to its id. Null if there is nothing to run.
EventLoop::Entry* EventLoop::takeEntry(Id& id) {
    const bool isTimer = id == kTimerId;
    if (isTimer && !deadlines_.empty() && deadlines_.begin()->first <= Clock::now()) id = deadlines_.begin()->second;

    // A source that is running will be watched again when it has finished, so no event is lost.
    const auto found = entries_.find(id);
    Entry* entry = found == entries_.end() || found->second.isRunning ? nullptr : &found->second;
    if (entry != nullptr) {
        entry->isRunning = true;
        setDeadline(id, *entry, Clock::time_point::max());
    }
    if (isTimer) timerSetFor_ = Clock::time_point::max();
    if (isTimer && !deadlines_.empty()) setTimer(deadlines_.begin()->first);
    return entry;
}

void EventLoop::run(Id id, Entry& entry) {
    std::optional<Wait> wait;
    try {
        wait = entry.source->resume();
    } catch (const std::exception& error) {
        log::error("a connection failed: {}", error.what());
    }
    if (!wait) {
        ::epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, entry.descriptor, nullptr);
        entry.source->leave();
        entry.source.reset();
    }

    const Lock lock(mutex_);
    ++idleThreads_;
    if (!wait) {
        entries_.erase(id);
        somethingEnded_.notify_all();
        return;
    }
    entry.isRunning = false;
    setDeadline(id, entry, std::exchange(entry.isWoken, false) ? Clock::now() : wait->deadline);
    watchDescriptor(epoll_, EPOLL_CTL_MOD, entry.descriptor, wait->events | EPOLLONESHOT, id);
}

// If no thread can be made, events wait for one of those that there are.
bool EventLoop::addThread() {
    const auto self = threads_.emplace(threads_.end());
    try {
        *self = std::thread([this, self] { work(self); });
    } catch (const std::system_error&) {
        threads_.erase(self);
        return false;
    }
    ++idleThreads_;
    return true;
}

void EventLoop::work(std::list<std::thread>::iterator self) {
    while (true) {
        epoll_event event{};
        const int count = ::epoll_wait(epoll_.get(), &event, 1, static_cast<int>(kLongestIdleThread.count()));

        Lock lock(mutex_);
        if (isStopping_ || (count == 0 && idleThreads_ > 1)) {
            --idleThreads_;
            if (isStopping_) setTimer(Clock::now());  // wakes the next thread
            std::thread previous = std::exchange(lastEnded_, std::move(*self));
            threads_.erase(self);
            somethingEnded_.notify_all();
            lock.unlock();
            if (previous.joinable()) previous.join();
            return;
        }
        Id id = event.data.u64;
        Entry* entry = count == 1 ? takeEntry(id) : nullptr;
        if (entry == nullptr) continue;
        if (--idleThreads_ == 0) addThread();
        lock.unlock();
        run(id, *entry);
    }
}

}  // namespace gridgate::http
