// Gathers what is wrong with the parts of one request, so that the caller hears of it all at once. For one thread.
#pragma once

#include <functional>
#include <optional>

#include "model/error.h"

namespace gridgate {

class ProblemList {
public:
    // Runs `check`, and keeps the problems that it throws. A failure of the service is no such problem, and is thrown
    // on. Once there are too many problems to be worth reading, `check` is not run.
    void attempt(const std::function<void()>& check) {
        constexpr size_t kMost = 50;
        try {
            if (problems_.size() < kMost) check();
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) throw;
            if (!kind_) kind_ = error.kind();
            problems_.insert(problems_.end(), error.problems().begin(), error.problems().end());
        }
    }

    bool isEmpty() const { return !kind_; }

    // Throws an Error with all the problems, if there are any. It has the kind of the first.
    void finish() const {
        if (kind_) throw Error(*kind_, problems_);
    }

private:
    std::optional<ErrorKind> kind_;
    std::vector<Problem> problems_;
};

}  // namespace gridgate
