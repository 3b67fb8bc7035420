// Why something failed, in a form that becomes a SOAP fault, an HTTP status or a line on a terminal. It is the only
// type that gridgate's own code throws for a failure; docs/architecture.md has the rule.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "model/names.h"

namespace gridgate {

// The names are the codes that callers see, so they may never change. docs/json.md says what each means.
// clang-format off
GRIDGATE_NAMED_ENUM(ErrorKind,
    Invalid,         // bad input, where no kind below fits better
    Malformed,       // not XML or JSON at all
    UnknownMember,
    Unsupported,     // valid input that cannot be honoured
    TooLarge,
    KeyReused,       // an idempotency key that was used for something else
    BadCursor,
    UploadGap,
    WrongMethod,
    WrongMediaType,
    NotUnderstood,   // a SOAP header that may not be ignored
    NotAuthorized,   // the caller has not proven who they are
    Forbidden,       // they have, and may not do this
    NotAccepting,
    LimitReached,    // the same request will work once there is room
    NotFound,
    UnknownActivity,
    WrongState,
    UnknownReservation,
    ReservationRefused,
    ReservationInUse,
    Unavailable,     // the store or the scheduler is failing; the same request may work later
    Internal)        // a fault in gridgate itself
// clang-format on

// One thing that is wrong, and where.
struct Problem {
    static constexpr const char* kName = "Problem";

    std::string message;
    std::string element{};
    int line = 0;           // 0 if unknown
    std::string pointer{};  // to the member of a JSON request, as in RFC 6901

    static void members(auto& self, auto&& visit) {
        std::optional<int> line = self.line > 0 ? std::optional(self.line) : std::nullopt;
        visit("Message", self.message);
        visit("Pointer", self.pointer);
        visit("Element", self.element);
        visit("Line", line);
    }
};

// "file:14: message", or "line 14: message" without a file. A nested JSON member's pointer comes first.
std::string describe(const Problem& problem, std::string_view file = {});

// Its messages never hold the password of a URL.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, std::vector<Problem> problems);
    Error(ErrorKind kind, const Problem& problem) : Error(kind, std::vector{problem}) {}

    ErrorKind kind() const { return kind_; }
    const std::vector<Problem>& problems() const { return problems_; }

private:
    ErrorKind kind_;
    std::vector<Problem> problems_;
};

// An Error as JSON gives it.
struct ErrorDocument {
    static constexpr const char* kName = "Error";

    std::string text;
    ErrorKind code;
    std::vector<Problem> problems;

    static ErrorDocument of(const Error& error) { return {error.what(), error.kind(), error.problems()}; }

    static void members(auto& self, auto&& visit) {
        visit("Error", self.text);
        visit("Code", self.code);
        visit("Problems", self.problems);
    }
};

template <class... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(kind, Problem{fmt::format(format, std::forward<Args>(args)...)});
}

// Fails with a message that opens with the name of the element at fault.
template <class... Args>
[[noreturn]] void failElement(ErrorKind kind, std::string_view element, fmt::format_string<Args...> format,
                              Args&&... args) {
    const std::string name(element);
    throw Error(kind, Problem{name + " " + fmt::format(format, std::forward<Args>(args)...), name});
}

// Refuses an element that is valid but cannot be honoured.
template <class... Args>
[[noreturn]] void refuse(std::string_view element, fmt::format_string<Args...> format, Args&&... args) {
    failElement(ErrorKind::Unsupported, element, format, std::forward<Args>(args)...);
}

}  // namespace gridgate
