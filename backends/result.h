// How a request to a scheduler turned out.
#pragma once

#include <string>

namespace gridgate {

enum class Verdict {
    Done,
    Refused,   // it had no effect, and asking again will not help
    TryAgain,  // it had no effect, but may work later
    Unknown,   // it may or may not have taken effect
};

struct Status {
    Verdict verdict = Verdict::Done;
    std::string reason{};  // in the scheduler's words, where it has any

    bool done() const { return verdict == Verdict::Done; }
};

// A value, or the Status that says why there is none.
template <class T>
struct Result : Status {
    Result(T result) : value(std::move(result)) {}
    Result(Status failure) : Status(std::move(failure)) {}

    T value{};
};

}  // namespace gridgate
