#include "service/health/repair.h"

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
    std::vector<JobHandle> handles;
    for (const Job& job : jobs) {
        ids.push_back(job.id);
        handles.push_back({job.nativeId, job.account});
    }
    Strings failures;
    if (remedy == Remedy::Requeue) {
        for (const JobAnswer& answer : yielder.ask(Caller::theService(), ids, {.returnsAtOnce = true}))
            failures.emplace_back(answer.error ? answer.error->what() : "");
    } else {
        for (const Status& result : context.backend.control(JobAction::Clear, handles))
            failures.push_back(result.done() ? "" : "the scheduler said: " + excerpt(result.reason, 300));
    }
    context.following.nudge();
    return failures;
}

}  // namespace gridgate::health
