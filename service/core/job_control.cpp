#include "service/core/job_control.h"

#include "model/sweep_id.h"
#include "service/core/checked_control.h"

namespace gridgate {
namespace {

struct Transition {
    JobAction action;
    SubState from;
    SubState to;
    std::string_view participle;
};

constexpr Transition kTransitions[] = {
    {JobAction::Hold, SubState::Queued, SubState::Held, "held"},
    {JobAction::Release, SubState::Held, SubState::Queued, "released"},
    {JobAction::Suspend, SubState::Running, SubState::Suspended, "suspended"},
    {JobAction::Resume, SubState::Suspended, SubState::Running, "resumed"},
};

JobTable::Deadline after(Milliseconds time) {
    return std::chrono::steady_clock::now() + time;
}

Error unknownActivity(const std::string& id) {
    const char* hint = parseNumber(id) && id.size() < 16 ? "; give the activity's id, not the scheduler's" : "";
    return {ErrorKind::UnknownActivity, Problem{fmt::format("there is no activity \"{}\"{}", excerpt(id), hint)}};
}

// Asking for the state that a job is in is no error, so that a request can be repeated.
bool hasArrived(const Job& job, const Transition& transition) {
    if (job.awaitsInputs()) return transition.action == JobAction::Hold || transition.action == JobAction::Release;
    return job.subState == transition.to || (transition.action == JobAction::Release && job.awaitsSubmission());
}

}  // namespace

std::string presentState(const Job& job) {
    return job.isEnded() ? "it has already ended, as " + nameOf(*job.outcome) : "it is " + nameOf(job.subState);
}

Error wrongState(const Job& job, std::string_view participle, std::string_view why) {
    return {ErrorKind::WrongState, Problem{fmt::format("activity {} cannot be {}: {}", job.id, participle, why)}};
}

void failUnknownActivity(const std::string& id) {
    throw unknownActivity(id);
}

std::vector<JobAnswer> JobControl::onBehalfOf(
    const Caller& caller, const Strings& ids,
    const std::function<std::vector<JobAnswer>(const Strings&)>& action) const {
    std::vector<JobAnswer> answers;
    std::vector<size_t> places;
    Strings seen;
    for (const std::string& id : ids) {
        if (context_.jobSeenBy(caller, id)) {
            places.push_back(answers.size());
            seen.push_back(id);
            answers.emplace_back();
        } else {
            answers.push_back({.error = unknownActivity(id)});
        }
    }
    std::vector<JobAnswer> given = action(seen);
    for (size_t i = 0; i < places.size(); ++i) answers[places[i]] = std::move(given.at(i));
    return answers;
}

std::vector<JobAnswer> JobControl::look(const Strings& ids) const {
    std::vector<JobAnswer> answers;
    for (const std::string& id : ids) {
        answers.push_back({context_.jobs.find(id)});
        if (!answers.back().job) answers.back().error = unknownActivity(id);
    }
    return answers;
}

Strings JobControl::withMembers(const Strings& ids) const {
    Strings jobs;
    for (const std::string& id : std::set(ids.begin(), ids.end())) {
        if (const JobPtr job = context_.jobs.find(id)) std::ranges::move(partsOf(*job), std::back_inserter(jobs));
    }
    return jobs;
}

std::vector<JobAnswer> JobControl::wait(const Strings& ids, Seconds longest, const Waiter& waiter) const {
    const JobTable::Deadline deadline = after(longest);
    const auto hasEnded = [](const Job& job) { return job.isEnded(); };
    if (waiter.begin && longest > Seconds(0) && !context_.jobs.await(ids, hasEnded, after({}))) waiter.begin();
    while (!context_.jobs.await(ids, hasEnded, std::min(deadline, after(Seconds(1))))) {
        if (after({}) >= deadline || (waiter.isGone && waiter.isGone())) break;
    }
    return look(ids);
}

std::vector<JobAnswer> JobControl::cancel(const Strings& ids, const std::string& reason) const {
    const std::vector<JobAnswer> before = look(ids);
    // A few thousand at a time, since a change is large and a sweep may have 100,000 members.
    constexpr size_t kAtOnce = 2000;
    const Strings all = withMembers(ids);
    for (size_t first = 0; first < all.size(); first += kAtOnce) {
        std::vector<JobChange> changes;
        for (size_t i = first; i < std::min(all.size(), first + kAtOnce); ++i)
            changes.push_back({all[i], event::CancelRequested{reason}});
        context_.jobs.apply(changes);
        context_.cancelling.nudge();
    }
    std::vector<JobAnswer> answers = look(ids);
    for (Routine* routine : {&context_.following, &context_.staging}) routine->nudge();
    for (size_t i = 0; i < answers.size(); ++i) {
        auto& [job, error] = answers[i];
        if (!job || !job->outcome || job->outcome == Outcome::Cancelled) continue;
        // A sweep that had failed in part has been cancelled all the same.
        if (job->isSweep() && !before[i].job->isEnded()) continue;
        error = wrongState(*job, "cancelled", "it has already ended, as " + nameOf(*job->outcome));
    }
    return answers;
}

// A job that the scheduler does not have yet is held and released here. One that is on its way must arrive first.
void JobControl::settleBeforeSubmission(JobAction action, const Strings& ids) const {
    std::vector<JobChange> changes;
    for (const auto& [job, error] : look(ids)) {
        if (!job || !job->nativeId.empty()) continue;
        if (action == JobAction::Hold) changes.push_back({job->id, event::Moved{SubState::Accepted, SubState::Held}});
        if (action == JobAction::Release)
            changes.push_back(
                {job->id, event::Moved{SubState::Held, SubState::Accepted}, job->awaitsInputs() ? nullptr : job});
    }
    context_.jobs.apply(changes);
    context_.dispatching.nudge();
    if (action == JobAction::Release) return;
    const auto isSettled = [](const Job& job) { return !job.awaitsSubmission(); };
    context_.jobs.await(ids, isSettled, after(kLongestRefresh));
}

std::vector<JobAnswer> JobControl::move(JobAction action, const Strings& ids) const {
    const Transition& transition = *std::ranges::find(kTransitions, action, &Transition::action);
    if (!context_.backend.capabilities().actions.contains(action)) {
        refuse(nameOf(action) + "Activities", "is not supported by the {} backend",
               context_.backend.capabilities().name);
    }
    std::map<std::string, std::optional<Error>> errors;
    std::set<std::string> movedSweeps;
    for (auto& [job, error] : moveJobs(action, withMembers(ids))) {
        if (!job) continue;
        const std::string sweep = sweepOf(job->id);
        if (!error) movedSweeps.insert(sweep);
        // A sweep's members that are in no state for it are passed over; any other failure is the sweep's too.
        if (error && job->isMember() && job->subState == transition.from) errors[sweep] = error;
        errors[job->id] = std::move(error);
    }
    std::vector<JobAnswer> answers = look(ids);
    for (auto& [job, error] : answers) {
        if (job) error = errors[job->id];
        if (job && !error && job->isSweep() && !movedSweeps.contains(job->id))
            error = wrongState(*job, transition.participle, "none of its members can; it is " + job->reason);
    }
    return answers;
}

std::vector<JobAnswer> JobControl::moveJobs(JobAction action, const Strings& ids) const {
    const Transition& transition = *std::ranges::find(kTransitions, action, &Transition::action);
    settleBeforeSubmission(action, ids);
    const auto mayHaveMovedOn = [&](const JobAnswer& each) {
        return each.job && !each.job->nativeId.empty() && !each.job->isPastScheduler() &&
               each.job->subState != transition.from;
    };
    if (std::ranges::any_of(look(ids), mayHaveMovedOn)) context_.following.refresh(kLongestRefresh);

    std::vector<JobAnswer> answers = look(ids);
    std::vector<JobAnswer*> asked;
    std::vector<JobPtr> toMove;
    std::vector<JobPtr> takenOver;
    std::vector<JobChange> changes;
    for (JobAnswer& answer : answers) {
        // A hold that was the scheduler's, or a yield's, is a person's from now on.
        if (answer.job && action == JobAction::Hold && answer.job->subState == SubState::Held) {
            changes.push_back({answer.job->id, event::Moved{SubState::Held, SubState::Held}});
            if (context_.board.current()->jobs.value->listingOf(answer.job->id).cause != Cause::Unstated)
                takenOver.push_back(answer.job);
        }
        if (!answer.job || hasArrived(*answer.job, transition)) continue;
        if (answer.job->subState != transition.from) {
            answer.error = wrongState(*answer.job, transition.participle, presentState(*answer.job));
            continue;
        }
        asked.push_back(&answer);
        toMove.push_back(answer.job);
    }
    context_.jobs.apply(std::exchange(changes, {}));
    checkedControl(context_.backend, action, takenOver);  // a scheduler with one kind of hold may refuse
    if (toMove.empty()) return answers;

    const std::vector<std::optional<Status>> results = checkedControl(context_.backend, action, toMove);
    std::vector<JobHandle> reruns;
    for (size_t i = 0; i < asked.size(); ++i) {
        auto& [job, error] = *asked[i];
        const Status result = results.at(i).value_or(Status{Verdict::Refused, "it has left the scheduler"});
        if (result.done()) changes.push_back({job->id, event::Moved{transition.from, transition.to}});
        if (result.done() && action == JobAction::Release && job->hasRun)
            reruns.push_back({job->nativeId, job->account});
        if (!result.done()) error = wrongState(*job, transition.participle, result.reason);
        if (!result.done() && result.verdict != Verdict::Refused)
            error = Error(ErrorKind::Unavailable, error->problems());
    }
    context_.jobs.apply(changes);
    if (!reruns.empty()) context_.backend.hurry(reruns);
    context_.following.refresh(kLongestRefresh);

    for (JobAnswer* answer : asked) {
        if (JobPtr latest = context_.jobs.find(answer->job->id)) answer->job = std::move(latest);
        // Some schedulers accept a hold on a job that has just started, and let it run.
        if (action != JobAction::Hold || answer->error) continue;
        const Job& job = *answer->job;
        // Others take it for a suspension.
        const bool isStopped = job.subState == SubState::Suspended;
        if (isStopped) checkedControl(context_.backend, JobAction::Resume, {answer->job});
        if (isStopped) context_.following.nudge();
        if (isStopped || job.subState == SubState::Running)
            answer->error = wrongState(job, transition.participle, "it started first");
    }
    return answers;
}

}  // namespace gridgate
