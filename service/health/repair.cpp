#include "service/health/repair.h"

#include "service/core/checked_control.h"

namespace gridgate::health {
namespace {

std::string obstacleTo(Remedy remedy, const Context& context, const Patient& patient) {
    const Capabilities& capabilities = context.backend.capabilities();
    const JobAction action = remedy == Remedy::Clear ? JobAction::Clear : JobAction::Requeue;
    const bool isRerun = remedy == Remedy::Requeue || patient.listed.cause != Cause::HeldBeforeStart;
    if (!capabilities.actions.contains(action)) return fmt::format("the {} backend has no way to", capabilities.name);
    if (capabilities.operatorActions.contains(action) && !context.settings.hasOperator())
        return "the site has named no operator_user";
    if (patient.isOutside() && (isRerun || !context.settings.health.repairOutsideJobs))
        return "it was not submitted through gridgate";
    if (isRerun && !isRerunnable(context, patient.job)) return "it is not Rerunnable";
    return "";
}

// An outside job is not looked up as its owner, for whom gridgate may not act. The poll that showed its fault vouches
// for its id.
std::vector<Status> clear(const Context& context, const std::vector<Job>& jobs) {
    std::vector<JobPtr> ours;
    std::vector<JobHandle> outside;
    for (const Job& job : jobs) {
        if (job.id.empty()) outside.push_back({job.nativeId, job.account});
        if (!job.id.empty()) ours.push_back(std::make_shared<const Job>(job));
    }
    const std::vector<std::optional<Status>> ofOurs = checkedControl(context.backend, JobAction::Clear, ours);
    const std::vector<Status> ofOutside =
        outside.empty() ? std::vector<Status>() : context.backend.control(JobAction::Clear, outside);
    auto nextOfOurs = ofOurs.begin();
    auto nextOfOutside = ofOutside.begin();
    std::vector<Status> results;
    results.reserve(jobs.size());
    for (const Job& job : jobs)
        results.push_back(job.id.empty()
                              ? *nextOfOutside++
                              : nextOfOurs++->value_or(Status{Verdict::Refused, "it no longer has the job"}));
    return results;
}

}  // namespace

std::string_view wordsFor(Remedy remedy) {
    return remedy == Remedy::Clear ? "clear the fault and release it" : "requeue it";
}

Plan planFor(const Context& context, const Patient& patient, Remedy remedy, const Case& history) {
    using Step = Plan::Step;
    const HealthSettings& settings = context.settings.health;
    if (remedy == Remedy::None) return {Step::Tell};
    const std::string_view deed = wordsFor(remedy);
    if (const std::string obstacle = obstacleTo(remedy, context, patient); !obstacle.empty())
        return {Step::Tell, fmt::format("gridgate will not {}: {}", deed, obstacle)};
    if (settings.mode != HealthMode::repair)
        return {Step::Tell, fmt::format("with health.mode = \"repair\", gridgate would {}", deed)};

    const std::string tried = fmt::format("gridgate has tried {} to {}{}", counted(history.attempts, "time"), deed,
                                          history.failure.empty() ? "" : " (" + history.failure + ")");
    const bool isCooling = history.lastAttempt && context.now() < *history.lastAttempt + settings.coolDown;
    if (history.attempts >= settings.attempts)
        return {isCooling ? Step::Wait : Step::Tell, tried + ", and tries no more"};
    if (isCooling)
        return {Step::Wait, fmt::format("{}, and tries again after {}", tried,
                                        formatTime(*history.lastAttempt + settings.coolDown))};
    return {Step::Repair, fmt::format("gridgate will {} if this lasts", deed)};
}

Strings carryOut(const Context& context, Yielder& yielder, Remedy remedy, const std::vector<Job>& jobs) {
    Strings ids;
    for (const Job& job : jobs) ids.push_back(job.id);
    Strings failures;
    if (remedy == Remedy::Requeue) {
        for (const JobAnswer& answer : yielder.ask(Caller::theService(), ids, {.returnsAtOnce = true}))
            failures.emplace_back(answer.error ? answer.error->what() : "");
    } else {
        for (const Status& result : clear(context, jobs))
            failures.push_back(result.done() ? "" : "the scheduler said: " + excerpt(result.reason, 300));
    }
    context.following.nudge();
    return failures;
}

}  // namespace gridgate::health
