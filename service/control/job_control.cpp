#include "service/control/job_control.h"

#include "model/batches.h"
#include "service/cluster/checked_control.h"

namespace gridgate {
namespace {

struct Move {
    JobAction action;
    SubState from;
    SubState to;
    std::string_view participle;
    JobEvent done;
};

const Move kMoves[] = {
    {JobAction::Hold, SubState::Queued, SubState::Held, "held", event::HoldDone{}},
    {JobAction::Release, SubState::Held, SubState::Queued, "released", event::ReleaseDone{}},
    {JobAction::Suspend, SubState::Running, SubState::Suspended, "suspended", event::SuspendDone{}},
    {JobAction::Resume, SubState::Suspended, SubState::Running, "resumed", event::ResumeDone{}},
};

bool hasArrived(const Job& job, const Move& move) {
    if (job.awaitsInputs()) return move.action == JobAction::Hold || move.action == JobAction::Release;
    return job.subState == move.to || (move.action == JobAction::Release && (job.awaitsSubmission() || job.isBlocked));
}

}  // namespace

std::string presentState(const Job& job) {
    return job.isEnded() ? "it has already ended, as " + nameOf(*job.outcome) : "it is " + nameOf(job.subState);
}

Error wrongState(const Job& job, std::string_view participle, std::string_view why) {
    return {ErrorKind::WrongState, Problem{fmt::format("activity {} cannot be {}: {}", job.id, participle, why)}};
}

Error unknownActivity(const std::string& id) {
    const char* hint = parseNumber(id) && id.size() < 16 ? "; give the activity's id, not the scheduler's" : "";
    return {ErrorKind::UnknownActivity, Problem{fmt::format("there is no activity \"{}\"{}", excerpt(id), hint)}};
}

std::vector<JobAnswer> JobControl::look(const Strings& ids) const {
    std::vector<JobAnswer> answers;
    for (const std::string& id : ids) {
        answers.push_back({jobs_.find(id)});
        if (!answers.back().job) answers.back().error = unknownActivity(id);
    }
    return answers;
}

Strings JobControl::withMembers(const Strings& ids) const {
    Strings jobs;
    for (const std::string& id : std::set(ids.begin(), ids.end())) {
        if (const JobPtr job = jobs_.find(id)) std::ranges::move(partsOf(*job), std::back_inserter(jobs));
    }
    return jobs;
}

std::vector<JobAnswer> JobControl::cancel(const Strings& ids, const std::string& reason) const {
    const std::vector<JobAnswer> before = look(ids);
    // A few hundred at a time, since a sweep may have 100,000 members, and the first need not wait for the last.
    constexpr size_t kAtOnce = 200;
    inBatches(withMembers(ids), kAtOnce, [&](const Strings& batch) {
        std::vector<JobChange> changes;
        for (const std::string& id : batch) changes.push_back({id, event::CancelRequested{reason}});
        jobs_.apply(changes);
    });

    std::vector<JobAnswer> answers = look(ids);
    for (size_t i = 0; i < answers.size(); ++i) {
        auto& [job, error] = answers[i];
        if (!job || !job->outcome || job->outcome == Outcome::Cancelled) continue;
        // A sweep that had failed in part has been cancelled all the same.
        if (job->isSweep() && before[i].job && !before[i].job->isEnded()) continue;
        error = wrongState(*job, "cancelled", "it has already ended, as " + nameOf(*job->outcome));
    }
    return answers;
}

// The mark comes after the cancel, so that no crash can leave a job marked but not cancelled.
std::vector<JobAnswer> JobControl::remove(const Strings& ids, bool cancels) const {
    constexpr Seconds kLongestWaitForRemoval(2);
    std::vector<JobAnswer> answers = look(ids);
    std::vector<JobAnswer*> asked;
    Strings wanted;
    Strings toCancel;
    std::vector<JobChange> marks;
    for (JobAnswer& answer : answers) {
        if (answer.job && answer.job->isMember()) {
            answer.error =
                Error(ErrorKind::Unsupported,
                      Problem{fmt::format("activity {} is a member of a sweep; cancel it, or delete all of {}",
                                          answer.job->id, answer.job->sweepId())});
        }
        if (answer.error) continue;
        asked.push_back(&answer);
        wanted.push_back(answer.job->id);
        if (cancels || answer.job->subState == SubState::AwaitingFiles) toCancel.push_back(answer.job->id);
        marks.push_back({answer.job->id, event::DeleteRequested{}, nullptr, "to be deleted once it has ended"});
    }
    cancel(toCancel, "it was deleted on request");
    const std::vector<JobPtr> marked = jobs_.apply(marks);

    Strings ended;
    for (size_t i = 0; i < asked.size(); ++i) {
        if (marked[i]) asked[i]->job = marked[i];
        if (asked[i]->job->isEnded()) ended.push_back(wanted[i]);
    }
    const auto never = [](const Job&) { return false; };
    waits_.await(ended, never, kLongestWaitForRemoval);
    return answers;
}

// A job that the scheduler does not have yet is held and released here. One that is on its way must arrive first.
void JobControl::moveUnsubmitted(JobAction action, const Strings& ids) const {
    std::vector<JobChange> changes;
    for (const auto& [job, error] : look(ids)) {
        if (!job || !job->nativeId.empty()) continue;
        if (action == JobAction::Hold) changes.push_back({job->id, event::HeldBack{}});
        if (action == JobAction::Release) changes.push_back({job->id, event::LetGo{}});
    }
    jobs_.apply(changes);
    const auto hasLeftGateway = [](const Job& job) { return !job.awaitsSubmission(); };
    if (action != JobAction::Release) waits_.await(ids, hasLeftGateway, kLongestWaitForPoll);
}

// A task that its scheduler cannot hold is barred, held here instead, and cancelled there. The wrapper looks for the
// bar after it has taken the claim, and the claim is looked for here after the bar, so the two cannot miss each other.
void JobControl::withdrawTasks(const Strings& ids) const {
    std::vector<JobChange> changes;
    std::vector<JobPtr> tasks;
    for (const JobAnswer& each : look(ids)) {
        const JobPtr& job = each.job;
        if (!job || job->subState != SubState::Queued || cluster_.backend().canHold(job->nativeId)) continue;
        folders_.writeFor(*job, [&] { folders_.of(*job).withdrawTask(job->nativeId); });
        if (folders_.of(*job).read().claimant) continue;
        changes.push_back({job->id, event::Withdrawn{}});
        tasks.push_back(job);
    }
    if (tasks.empty()) return;
    jobs_.apply(changes);
    checkedControl(cluster_.backend(), JobAction::Cancel, tasks);  // one that stays runs nothing
}

std::vector<JobAnswer> JobControl::move(JobAction action, const Strings& ids) const {
    const Move& move = *std::ranges::find(kMoves, action, &Move::action);
    std::map<std::string, std::optional<Error>> errors;
    std::set<std::string> movedSweeps;
    for (auto& [job, error] : moveJobs(action, withMembers(ids))) {
        if (!job) continue;
        const std::string sweep = job->sweepId();
        if (!error) movedSweeps.insert(sweep);
        // A sweep's members that are in no state for it are passed over; any other failure is the sweep's too.
        if (error && job->isMember() && job->subState == move.from) errors[sweep] = error;
        errors[job->id] = std::move(error);
    }
    std::vector<JobAnswer> answers = look(ids);
    for (auto& [job, error] : answers) {
        if (job) error = errors[job->id];
        if (job && !error && job->isSweep() && !movedSweeps.contains(job->id))
            error = wrongState(*job, move.participle, "none of its members can; it is " + job->reason);
    }
    return answers;
}

std::vector<JobAnswer> JobControl::moveJobs(JobAction action, const Strings& ids) const {
    const Move& move = *std::ranges::find(kMoves, action, &Move::action);
    moveUnsubmitted(action, ids);
    if (action == JobAction::Hold && !cluster_.capabilities().holdsTasks) withdrawTasks(ids);
    const auto mayHaveMovedOn = [&](const JobAnswer& each) {
        return each.job && !each.job->nativeId.empty() && !each.job->isPastScheduler() &&
               each.job->subState != move.from;
    };
    if (std::ranges::any_of(look(ids), mayHaveMovedOn)) cluster_.pollJobsNow();

    std::vector<JobAnswer> answers = look(ids);
    std::vector<JobAnswer*> asked;
    std::vector<JobPtr> toMove;
    std::vector<JobPtr> takenOver;
    std::vector<JobChange> changes;
    for (JobAnswer& answer : answers) {
        // A hold that was the scheduler's, or a yield's, is a person's from now on.
        if (answer.job && action == JobAction::Hold && answer.job->subState == SubState::Held) {
            changes.push_back({answer.job->id, event::HoldTakenOver{}});
            if (cluster_.snapshot()->jobs.value->listingOf(answer.job->id).cause != Cause::Unstated)
                takenOver.push_back(answer.job);
        }
        if (!answer.job || hasArrived(*answer.job, move)) continue;
        if (answer.job->subState != move.from) {
            answer.error = wrongState(*answer.job, move.participle, presentState(*answer.job));
            continue;
        }
        asked.push_back(&answer);
        toMove.push_back(answer.job);
    }
    jobs_.apply(std::exchange(changes, {}));
    checkedControl(cluster_.backend(), action, takenOver);  // a scheduler with one kind of hold may refuse
    if (toMove.empty()) return answers;

    const std::vector<std::optional<Status>> results = confirmedControl(cluster_.backend(), action, toMove);
    std::vector<JobHandle> reruns;
    for (size_t i = 0; i < asked.size(); ++i) {
        auto& [job, error] = *asked[i];
        const Status result = results.at(i).value_or(Status{Verdict::Refused, "it has left the scheduler"});
        if (result.done()) changes.push_back({job->id, move.done});
        if (result.done() && action == JobAction::Release && job->hasRun)
            reruns.push_back({job->nativeId, job->account});
        if (!result.done()) error = wrongState(*job, move.participle, result.reason);
        if (!result.done() && result.verdict != Verdict::Refused)
            error = Error(ErrorKind::Unavailable, error->problems());
    }
    jobs_.apply(changes);
    if (!reruns.empty()) cluster_.backend().hurry(reruns);
    cluster_.pollJobsNow();

    for (JobAnswer* answer : asked) {
        if (JobPtr latest = jobs_.find(answer->job->id)) answer->job = std::move(latest);
        // Some schedulers accept a hold on a job that has just started, and let it run.
        if (action != JobAction::Hold || answer->error) continue;
        const Job& job = *answer->job;
        // Others take it for a suspension.
        const bool isStopped = job.subState == SubState::Suspended;
        if (isStopped) checkedControl(cluster_.backend(), JobAction::Resume, {answer->job});
        if (isStopped) cluster_.pollJobsSoon();
        if (isStopped || job.subState == SubState::Running)
            answer->error = wrongState(job, move.participle, "it started first");
    }
    return answers;
}

}  // namespace gridgate
