// A setting that a reload can replace while threads are reading it.
#pragma once

#include <memory>
#include <mutex>

namespace gridgate {

template <class T>
class Reloadable {
public:
    Reloadable() : Reloadable(T{}) {}
    explicit Reloadable(T value) : value_(std::make_shared<const T>(std::move(value))) {}
    Reloadable(const Reloadable& other) : value_(other.held()) {}

    Reloadable& operator=(const Reloadable& other) {
        if (this != &other) hold(other.held());
        return *this;
    }
    Reloadable& operator=(T value) {
        hold(std::make_shared<const T>(std::move(value)));
        return *this;
    }

    // Each gives the value as it is now. A later reload does not change what they have given.
    T get() const { return *held(); }
    std::shared_ptr<const T> operator->() const { return held(); }
    std::shared_ptr<const T> held() const {
        const std::lock_guard lock(mutex_);
        return value_;
    }

    bool operator==(const Reloadable& other) const { return *held() == *other.held(); }

private:
    void hold(std::shared_ptr<const T> value) {
        const std::lock_guard lock(mutex_);
        value_.swap(value);
    }

    mutable std::mutex mutex_;
    std::shared_ptr<const T> value_;
};

template <class T>
inline constexpr bool kIsReloadable = false;

template <class T>
inline constexpr bool kIsReloadable<Reloadable<T>> = true;

}  // namespace gridgate
