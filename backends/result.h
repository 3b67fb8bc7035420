// How an attempt turned out, where the caller has to decide whether to try again: above all, a request to a scheduler.
// Every other failure is an Error; docs/architecture.md has the rule.
#pragma once

#include <string>

namespace gridgate {

enum class Verdict {
    Done,
    Refused,   // it had no effect, and asking again will not help
    TryAgain,  // it had no effect, but may work later
    Unknown,   // it may or may not have taken effect
};

// Which jobs a failure that may pass stands in the way of.
enum class Scope { Job, Queue, Account, Scheduler };

struct [[nodiscard]] Status {
    Verdict verdict = Verdict::Done;
    std::string reason{};  // in the scheduler's words, where it has any

    // These four are for TryAgain and Unknown.
    Scope scope = Scope::Scheduler;
    bool isLackOfRoom = false;    // a full quota or job table, which is no fault
    std::string cause{};          // the part of the reason that holds for the whole scope, if that is less than all
    bool isScopeGuessed = false;  // it was read from words, which a submit filter may say of one job alone

    bool done() const { return verdict == Verdict::Done; }
    const std::string& generalReason() const { return cause.empty() ? reason : cause; }
};

// A value, or the Status that says why there is none.
template <class T>
struct [[nodiscard]] Result : Status {
    Result(T result) : value(std::move(result)) {}
    Result(Status failure) : Status(std::move(failure)) {}

    T value{};
};

}  // namespace gridgate
