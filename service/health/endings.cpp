#include "service/health/endings.h"

namespace gridgate::health {
namespace {

std::string adviceAfter(Outcome outcome, const std::string& id) {
    switch (outcome) {
    case Outcome::NodeFailed: return "Submit it again. A Rerunnable job is started again by itself.";
    case Outcome::Refused: return "Change what the scheduler objects to, and submit it again.";
    case Outcome::StagingFailed:
        return "Check the address and its credentials. The job's files are still in its folder.";
    case Outcome::NotRun: return "Submit it again.";
    case Outcome::Lost: return "Look at its files before you submit it again, since it may have run.";
    default: return fmt::format("Run gridgate output --stderr {} to see its errors.", id);
    }
}

}  // namespace

Assessment assessEnded(const Job& job) {
    const Outcome outcome = job.outcome.value_or(job.exitCode > 0 ? Outcome::Failed : Outcome::Succeeded);
    const std::string after =
        job.started && job.ended ? " after " + readable(std::max(*job.ended - *job.started, Seconds(0))) : "";
    const std::string reason = job.reason.empty() ? "" : ": " + excerpt(job.reason, 400);
    if (outcome == Outcome::TimedOut || job.diagnosis == Diagnosis::OutOfTime) {
        if (contains(job.reason, "CPU"))
            return {Diagnosis::OutOfTime,
                    {"ran out of CPU time" + after + reason, "Ask for more CPU time, or have it do less in one job."}};
        if (contains(job.reason, "reservation"))
            return {Diagnosis::OutOfTime,
                    {"ran out of time" + after + reason, "Use a longer reservation, or have it do less in one job."}};
        // Another limit than the job's own may have stopped it, such as its queue's.
        const bool ranItsTime =
            job.wallTime && (!job.started || job.ended >= *job.started + *job.wallTime * 9 / 10 - Seconds(2));
        return {Diagnosis::OutOfTime,
                {"ran out of time" + after + (ranItsTime ? "; it asked for " + readable(*job.wallTime) : reason),
                 "Ask for more time, or have it do less in one job."}};
    }
    if (outcome == Outcome::OutOfMemory || job.diagnosis == Diagnosis::OutOfMemory) {
        const std::optional<Bytes> asked =
            job.demand ? std::max(job.demand->memory, job.demand->memoryPerHost) : std::nullopt;
        return {Diagnosis::OutOfMemory,
                {fmt::format("{} out of memory{}{}",
                             outcome == Outcome::OutOfMemory ? "ran" : "seems by its last words to have run", after,
                             asked                             ? "; it asked for " + readable(*asked)
                             : outcome == Outcome::OutOfMemory ? reason
                                                               : ""),
                 "Ask for more memory, or raise the limit that it ran into."}};
    }
    if (job.diagnosis == Diagnosis::MissingProgram) {
        return {Diagnosis::MissingProgram,
                {"could not start a program" + reason,
                 "Give the program's whole path on the compute hosts, or send it with the job."}};
    }
    if (job.diagnosis == Diagnosis::ReservationEnded)
        return {Diagnosis::ReservationEnded,
                {"never ran" + reason, "Submit it again with another reservation or none."}};
    if (outcome == Outcome::NotRun && job.reason.starts_with(kDependsOn))
        return {Diagnosis::Failed,
                {"never ran" + reason, "Find out why that job did not succeed. Rerun it, and then this one."}};
    if (outcome == Outcome::Succeeded)
        return {Diagnosis::Healthy, {(job.outcome ? "succeeded" : "ended") + after, "Nothing needs doing."}};
    if (outcome == Outcome::Cancelled)
        return {Diagnosis::Cancelled,
                {fmt::format("ended{}{}", after, reason), "Submit it again if it is still wanted."}};
    return {Diagnosis::Failed,
            {fmt::format("ended as {}{}{}", nameOf(outcome), after, reason),
             job.id.empty() ? "Look at its error output." : adviceAfter(outcome, job.id)}};
}

}  // namespace gridgate::health
