#include "service/health/repair.h"

#include "service/cluster/checked_control.h"

namespace gridgate::health {

std::optional<std::string> Repairer::obstacleTo(Remedy remedy, const JobFacts& facts) const {
    const Capabilities& capabilities = cluster_.capabilities();
    const JobAction action = remedy == Remedy::Clear ? JobAction::Clear : JobAction::Requeue;
    const bool isRerun = remedy == Remedy::Requeue || facts.listed.cause != Cause::HeldBeforeStart;
    if (!capabilities.actions.contains(action)) return fmt::format("the {} backend has no way to", capabilities.name);
    if (capabilities.operatorActions.contains(action) && !settings_.hasOperator())
        return "the site has named no operator_user";
    if (facts.isOutside() && (isRerun || !settings_.health.repairOutsideJobs))
        return "it was not submitted through gridgate";
    if (isRerun && !documents_.isRerunnable(facts.job)) return "it is not Rerunnable";
    return std::nullopt;
}

// An outside job is not looked up as its owner, for whom gridgate may not act. The poll that showed its fault vouches
// for its id.
std::vector<Status> Repairer::clear(const std::vector<Job>& jobs) const {
    std::vector<JobPtr> ours;
    std::vector<JobHandle> outside;
    for (const Job& job : jobs) {
        if (job.id.empty()) outside.push_back({job.nativeId, job.account});
        if (!job.id.empty()) ours.push_back(std::make_shared<const Job>(job));
    }
    const std::vector<std::optional<Status>> ofOurs = checkedControl(cluster_.backend(), JobAction::Clear, ours);
    const std::vector<Status> ofOutside =
        outside.empty() ? std::vector<Status>() : cluster_.backend().control(JobAction::Clear, outside);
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

std::string_view wordsFor(Remedy remedy) {
    return remedy == Remedy::Clear ? "clear the fault and release it" : "requeue it";
}

Plan Repairer::planFor(const JobFacts& facts, Remedy remedy, const Incident& history) const {
    using Step = Plan::Step;
    const HealthSettings& settings = settings_.health;
    if (remedy == Remedy::None) return {Step::Tell};
    const std::string_view deed = wordsFor(remedy);
    if (const std::optional<std::string> obstacle = obstacleTo(remedy, facts))
        return {Step::Tell, fmt::format("gridgate will not {}: {}", deed, *obstacle)};
    if (settings.mode != HealthMode::repair)
        return {Step::Tell, fmt::format("with health.mode = \"repair\", gridgate would {}", deed)};

    const std::string tried = fmt::format("gridgate has tried {} to {}{}", counted(history.attempts, "time"), deed,
                                          history.failure.empty() ? "" : " (" + history.failure + ")");
    const bool isCooling = history.lastAttempt && clock_.time() < *history.lastAttempt + settings.coolDown;
    if (history.attempts >= settings.attempts)
        return {isCooling ? Step::Wait : Step::Tell, tried + ", and tries no more"};
    if (isCooling)
        return {Step::Wait, fmt::format("{}, and tries again after {}", tried,
                                        formatTime(*history.lastAttempt + settings.coolDown))};
    return {Step::Repair, fmt::format("gridgate will {} if this lasts", deed)};
}

std::vector<Status> Repairer::carryOut(Remedy remedy, const std::vector<Job>& jobs) const {
    std::vector<Status> results;
    if (remedy == Remedy::Requeue) {
        Strings ids;
        for (const Job& job : jobs) ids.push_back(job.id);
        for (const JobAnswer& answer : yielder_.ask(ids, {.returnsAtOnce = true}))
            results.push_back(answer.error ? Status{Verdict::Refused, answer.error->what()} : Status{});
    } else {
        results = clear(jobs);
        for (Status& result : results) result.reason = "the scheduler said: " + excerpt(result.reason, 300);
    }
    cluster_.pollJobsSoon();
    return results;
}

}  // namespace gridgate::health
