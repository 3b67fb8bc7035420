// What a caller can do to jobs. Each function answers once for each id, in order. Threads may share it.
#pragma once

#include "model/error.h"
#include "service/core/context.h"

namespace gridgate {

struct JobAnswer {
    JobPtr job{};  // null for an unknown id
    std::optional<Error> error{};
};

// The caller of a wait. Either function may be empty.
struct Waiter {
    std::function<void()> begin{};  // called if there is anything to wait for, and may throw
    std::function<bool()> isGone{};
};

class JobControl {
public:
    explicit JobControl(const Context& context) : context_(context) {}

    // Has `action` answer for the ids that the caller may see. The others are unknown.
    std::vector<JobAnswer> onBehalfOf(const Caller& caller, const Strings& ids,
                                      const std::function<std::vector<JobAnswer>(const Strings&)>& action) const;

    std::vector<JobAnswer> look(const Strings& ids) const;

    // Returns when all have ended, the time is up, or the caller has gone.
    std::vector<JobAnswer> wait(const Strings& ids, Seconds longest, const Waiter& waiter = {}) const;

    // Returns once the request is stored; it is then repeated until each job has gone.
    std::vector<JobAnswer> cancel(const Strings& ids, const std::string& reason) const;

    // Holds, releases, suspends or resumes, and returns when the scheduler has answered.
    std::vector<JobAnswer> move(JobAction action, const Strings& ids) const;

private:
    Strings withMembers(const Strings& ids) const;  // in place of their sweeps
    std::vector<JobAnswer> moveJobs(JobAction action, const Strings& ids) const;
    void settleBeforeSubmission(JobAction action, const Strings& ids) const;

    const Context& context_;
};

std::string presentState(const Job& job);
Error wrongState(const Job& job, std::string_view participle, std::string_view why);
[[noreturn]] void failUnknownActivity(const std::string& id);

}  // namespace gridgate
