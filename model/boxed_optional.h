// Like std::optional, but it takes only a pointer's room while it is empty: for what few of many records have.
#pragma once

#include <memory>

namespace gridgate {

template <class T>
class BoxedOptional {
public:
    using value_type = T;  // NOLINT(readability-identifier-naming): as std::optional has it

    BoxedOptional() = default;
    BoxedOptional(T value) : value_(std::make_unique<T>(std::move(value))) {}
    BoxedOptional(const BoxedOptional& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
    BoxedOptional(BoxedOptional&&) noexcept = default;
    BoxedOptional& operator=(BoxedOptional other) noexcept {
        value_.swap(other.value_);
        return *this;
    }

    explicit operator bool() const { return value_ != nullptr; }
    T& operator*() { return *value_; }
    const T& operator*() const { return *value_; }
    T* operator->() { return value_.get(); }
    const T* operator->() const { return value_.get(); }
    void reset() { value_.reset(); }

    bool operator==(const BoxedOptional& other) const { return *this && other ? **this == *other : !*this && !other; }

private:
    std::unique_ptr<T> value_;
};

}  // namespace gridgate
