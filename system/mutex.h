// A mutex and its lock, annotated for clang's thread-safety analysis, which scripts/lint runs.
//
// Mark each member that a mutex protects as GUARDED_BY(mutex_), and each function or lambda that expects the mutex to
// be held already as REQUIRES(mutex_). docs/architecture.md gives the order in which locks may be taken.
#pragma once

#include <mutex>

#ifdef __clang__
#define GRIDGATE_THREAD_SAFETY(...) __attribute__((__VA_ARGS__))
#else
#define GRIDGATE_THREAD_SAFETY(...)
#endif

#define GUARDED_BY(mutex) GRIDGATE_THREAD_SAFETY(guarded_by(mutex))
#define REQUIRES(mutex) GRIDGATE_THREAD_SAFETY(requires_capability(mutex))

namespace gridgate {

class GRIDGATE_THREAD_SAFETY(capability("mutex")) Mutex : public std::mutex {
public:
    // Takes the mutex only if it is free. After true, hand it to a Lock with std::adopt_lock.
    bool tryLock() GRIDGATE_THREAD_SAFETY(try_acquire_capability(true)) { return try_lock(); }

    // Tells the analysis that the mutex is held. It is for a lambda that another lambda or one of our own templates
    // calls, where REQUIRES would make that call an error.
    void assumeHeld() const GRIDGATE_THREAD_SAFETY(assert_capability(this)) {}
};

// Holds a Mutex until it goes out of scope. It can be let go and taken again, and condition variables accept it.
class GRIDGATE_THREAD_SAFETY(scoped_lockable) Lock : public std::unique_lock<std::mutex> {
public:
    explicit Lock(Mutex& mutex) GRIDGATE_THREAD_SAFETY(acquire_capability(mutex)) : unique_lock(mutex) {}
    Lock(Mutex& mutex, std::adopt_lock_t adopt) REQUIRES(mutex) : unique_lock(mutex, adopt) {}
    ~Lock() GRIDGATE_THREAD_SAFETY(release_capability()) = default;

    void lock() GRIDGATE_THREAD_SAFETY(acquire_capability()) { unique_lock::lock(); }
    void unlock() GRIDGATE_THREAD_SAFETY(release_capability()) { unique_lock::unlock(); }
};

}  // namespace gridgate
