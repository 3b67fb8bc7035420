#include "backends/gridengine/states.h"

namespace gridgate::gridengine {
namespace {

struct JobLetters {
    std::string_view anyOf;
    Phase phase;
    JobStatus status;
};

// The first row that matches decides. So "hr" runs, and the modifiers d (being deleted) and R (rerun) change nothing.
constexpr JobLetters kJobLetters[] = {
    {"zf", Phase::Ended, JobStatus::Done},      {"sST", Phase::Suspended, JobStatus::Suspended},
    {"rt", Phase::Running, JobStatus::Running}, {"Eh", Phase::Held, JobStatus::Pending},
    {"qw", Phase::Queued, JobStatus::Pending},
};

struct InstanceLetter {
    char letter;
    Access access;
    std::string_view meaning;
};

constexpr InstanceLetter kInstanceLetters[] = {
    {'a', Access::Busy, "over a load threshold"},
    {'A', Access::Busy, "over a suspend threshold"},
    {'S', Access::Busy, "suspended for another queue"},
    {'s', Access::Closed, "suspended"},
    {'C', Access::Closed, "suspended by its calendar"},
    {'d', Access::Closed, "disabled"},
    {'D', Access::Closed, "disabled by its calendar"},
    {'E', Access::Closed, "in an error state"},
    {'c', Access::Closed, "configured ambiguously"},
    {'o', Access::Closed, "orphaned"},
    {'u', Access::Unreachable, "out of touch with its sge_execd"},
};

struct FailureCodes {
    int64_t first;
    int64_t last;
    Failure failure;
};

constexpr FailureCodes kFailureCodes[] = {
    {0, 0, Failure::None},       {1, 11, Failure::NotStarted},
    {12, 16, Failure::None},                               // in what runs after the job
    {17, 17, Failure::Signal},   {18, 22, Failure::Node},  // the shepherd died, or the execd no longer knows the job
    {24, 25, Failure::Requeued}, {26, 29, Failure::NotStarted},
    {30, 30, Failure::Requeued}, {31, 36, Failure::NotStarted},
    {37, 37, Failure::Limit},    {38, 38, Failure::NotStarted},
    {44, 46, Failure::Limit},  // Altair's, for h_rt, h_cpu and h_vmem
    {100, 100, Failure::Signal},
};

}  // namespace

void applyJobState(std::string_view letters, SchedulerJob& job) {
    const auto* row = std::ranges::find_if(kJobLetters, [&](const JobLetters& each) {
        return letters.find_first_of(each.anyOf) != std::string_view::npos;
    });
    const bool known = row != std::end(kJobLetters);
    job.phase = known ? row->phase : Phase::Unknown;
    job.info.jobStatus = known ? row->status : JobStatus::Unknown;
    job.info.nativeState = letters;
}

Cause causeOf(std::string_view letters, std::string_view reason) {
    // A job puts itself in the error state by exiting with 100.
    if (contains(letters, "E"))
        return contains(reason, "100") && contains(reason, "exit") ? Cause::HeldAfterStart : Cause::HeldBeforeStart;
    if (contains(letters, "d")) return Cause::Completing;
    if (contains(letters, "h") && letters.find_first_of("rtsST") != std::string_view::npos)
        return Cause::HeldWhileRunning;
    if (contains(reason, "exceeds limit") || contains(reason, "user limitations")) return Cause::Quota;
    return Cause::Unstated;
}

InstanceState instanceState(std::string_view letters) {
    InstanceState state;
    for (const char letter : letters) {
        const auto* row = std::ranges::find(kInstanceLetters, letter, &InstanceLetter::letter);
        const InstanceState own = row == std::end(kInstanceLetters)
                                      ? InstanceState{Access::Unknown, "in an unknown state"}
                                      : InstanceState{row->access, std::string(row->meaning)};
        if (own.access > state.access) state = own;
    }
    return state;
}

Failure failureOf(int64_t code) {
    for (const auto& [first, last, failure] : kFailureCodes) {
        if (first <= code && code <= last) return failure;
    }
    return Failure::Other;
}

}  // namespace gridgate::gridengine
