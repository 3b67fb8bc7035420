#include "service/core/yielder.h"

#include "service/core/checked_control.h"
#include "service/core/reservation_rights.h"

namespace gridgate {
namespace {

constexpr Seconds kWrappersGlance(3);
constexpr Seconds kRestAfterFailure(10);
constexpr Seconds kLongestRequeue = std::chrono::minutes(15);

bool hasHadItsTurn(const JobPtr& job) {
    return !job || job->isOnHosts() || job->isPastScheduler();
}

JobChange advanced(const Job& job, YieldStage stage, const std::string& note, bool staysHeld = false) {
    return {job.id, event::YieldAdvanced{stage, stage == YieldStage::Failed ? note : "", staysHeld}, nullptr,
            "yield: " + note + (staysHeld ? "; a person has held it, so it stays held" : "")};
}

std::string noteOn(const Yield& terms) {
    if (terms.returnsAtOnce) return "yield: asked for, in order to run on another host";
    return fmt::format("yield: asked for, with {} to checkpoint{}", readable(terms.grace),
                       terms.forJob.empty() ? "" : ", until activity " + terms.forJob + " starts");
}

}  // namespace

struct Yielder::Round {
    Time now;
    std::vector<JobChange> changes{};
    std::map<JobAction, std::vector<JobPtr>> commands{};
    Strings toRelease{};
    Strings ready{};  // to be requeued
};

bool isRerunnable(const Context& context, const Job& job) {
    return job.demand ? job.demand->rerunnable : context.documents.requestOf(job).rerunnable;
}

Yielder::Yielder(const Context& context, const JobControl& control) : context_(context), control_(control) {
    for (const JobPtr& job : context.jobs.followed()) {
        if (job->yield) ids_.insert(job->id);
    }
}

void Yielder::checkTerms(const Caller& caller, const Strings& ids, const Yield& terms) const {
    const Capabilities& capabilities = context_.backend.capabilities();
    if (!capabilities.actions.contains(JobAction::Requeue))
        refuse("YieldActivities", "is not supported by the {} backend", capabilities.name);
    if (capabilities.operatorActions.contains(JobAction::Requeue)) {
        requireOperator(context_, "YieldActivities");
        caller.require(Right::Suspend);
    }
    if (terms.forJob.empty()) return;
    const JobPtr other = context_.jobSeenBy(caller, terms.forJob);
    if (!other) failUnknownActivity(terms.forJob);
    if (isAmong(other->id, ids)) fail(ErrorKind::Invalid, "activity {} cannot yield for itself", other->id);
    if (hasHadItsTurn(other))
        fail(ErrorKind::WrongState, "activity {} needs no room: {}", other->id, presentState(*other));
}

std::string Yielder::obstacleFor(const Caller& caller, const Job& job, const Yield& terms) const {
    if (job.yield && job.yield->stage != YieldStage::Failed) return "";
    if (!job.isOnHosts())
        return presentState(job) + ", and only a job that runs or is suspended has anything to give up";
    if (!isRerunnable(context_, job)) return "it is not Rerunnable, so it may not start again";
    const bool needsOperator = context_.backend.capabilities().operatorActions.contains(JobAction::Resume);
    if (job.subState == SubState::Suspended && terms.grace > Seconds(0) && needsOperator &&
        (!context_.settings.hasOperator() || caller.withheld.contains(Right::Suspend))) {
        return "it must be resumed to checkpoint, which you may not do; give it a grace of 0";
    }
    return "";
}

std::vector<JobAnswer> Yielder::ask(const Caller& caller, const Strings& ids, const Yield& terms) {
    checkTerms(caller, ids, terms);
    std::vector<JobChange> changes;
    std::map<std::string, std::string> obstacles;
    for (const auto& [job, error] : control_.look(ids)) {
        if (!job) continue;
        const size_t before = changes.size();
        std::string obstacle = presentState(*job);
        for (const JobAnswer& part : control_.look(partsOf(*job))) {
            const std::string own = part.job ? obstacleFor(caller, *part.job, terms) : obstacle;
            if (own.empty()) changes.push_back({part.job->id, event::YieldAsked{terms}, nullptr, noteOn(terms)});
            if (!job->isSweep() || (part.job && part.job->isOnHosts())) obstacle = own;
        }
        if (changes.size() == before) obstacles[job->id] = obstacle;
        // A sweep's waiting members would only take the room that the others give up.
        if (changes.size() == before || !job->isSweep()) continue;
        for (const JobAnswer& part : control_.look(partsOf(*job))) {
            if (part.job && part.job->subState == SubState::Queued && !part.job->yield &&
                isRerunnable(context_, *part.job))
                changes.push_back({part.job->id, event::YieldAsked{terms}, nullptr, noteOn(terms)});
        }
    }
    context_.jobs.apply(changes);
    {
        const std::lock_guard lock(mutex_);
        for (const JobChange& change : changes) ids_.insert(change.id);
    }
    context_.yielding.nudge();

    std::vector<JobAnswer> answers = control_.look(ids);
    for (auto& [job, error] : answers) {
        if (job && obstacles.contains(job->id)) error = wrongState(*job, "yielded", obstacles[job->id]);
    }
    return answers;
}

std::vector<JobPtr> Yielder::underWay() {
    std::vector<JobPtr> jobs;
    const std::lock_guard lock(mutex_);
    std::erase_if(ids_, [&](const std::string& id) {
        const JobPtr job = context_.jobs.find(id);
        if (!job || !job->yield || job->yield->stage > YieldStage::Warned) glances_.erase(id);
        if (!job || !job->yield || job->yield->stage == YieldStage::Failed) return true;
        jobs.push_back(job);
        return false;
    });
    return jobs;
}

void Yielder::step() {
    std::erase_if(restsUntil_, [&](const auto& each) { return each.second <= context_.system.steadyNow(); });
    if (context_.isStale(context_.board.current()->jobs)) return;
    Round round{context_.now()};
    for (const JobPtr& job : underWay()) {
        if (!restsUntil_.contains(job->id)) advance(job, round);
    }
    if (!round.ready.empty()) commit(round);
    for (const auto& [action, jobs] : round.commands) send(action, jobs, round);
    context_.jobs.apply(round.changes);
    if (!round.commands.empty()) context_.following.nudge();
    if (round.toRelease.empty()) return;
    for (const auto& [job, error] : control_.move(JobAction::Release, round.toRelease)) {
        if (!job || !error) continue;
        log::warning("{}", error->what());
        restsUntil_[job->id] = context_.system.steadyNow() + kRestAfterFailure;
    }
}

void Yielder::advance(const JobPtr& job, Round& round) {
    const Yield& yield = *job->yield;
    if (yield.stage == YieldStage::Held) {
        if (yield.returnsAtOnce || (!yield.forJob.empty() && hasHadItsTurn(context_.jobs.find(yield.forJob))))
            round.toRelease.push_back(job->id);
    } else if (job->subState == SubState::Held) {
        round.changes.push_back(
            advanced(*job, YieldStage::Held, "it has nothing allocated", yield.stage < YieldStage::Requeuing));
        round.changes.back().basis = job;
        context_.yielding.nudge();
    } else if (yield.stage == YieldStage::Requeued) {
        const bool isLeaving = context_.board.current()->jobs.value->listingOf(job->id).cause == Cause::Completing;
        if (!isLeaving && round.now - yield.changed > kLongestRequeue)
            round.changes.push_back(
                advanced(*job, YieldStage::Failed, "the scheduler took the request, but did not hold it"));
    } else if (yield.stage == YieldStage::Requeuing || yield.grace == Seconds(0) || job->subState == SubState::Queued) {
        round.ready.push_back(job->id);
    } else {
        warn(job, round);
    }
}

// Has the folder looked at anew, and gives the latest that is known without waiting for that.
Yielder::Glance Yielder::glanceAt(const JobPtr& job) {
    std::unique_lock lock(mutex_);
    if (std::exchange(glances_[job->id].isBusy, true)) return glances_[job->id];
    lock.unlock();
    context_.folderWork.post(job->account, groupOf(*job), [this, job] {
        const bool isWarned = job->yield->stage == YieldStage::Warned;
        Glance seen;
        try {
            const JobFolder folder = context_.folderOf(*job);
            if (!isWarned) context_.share.writeFor(*job, [&] { folder.askToYield(); });
            seen = {.wasWarned = isWarned || folder.wasWarned(), .hasYielded = isWarned && folder.hasYielded()};
        } catch (const std::exception& error) {
            log::debug("activity {}: {}", job->id, error.what());
        }
        const std::lock_guard again(mutex_);
        const auto known = glances_.find(job->id);
        if (known == glances_.end()) return;
        if (seen.wasWarned > known->second.wasWarned || seen.hasYielded > known->second.hasYielded)
            context_.yielding.nudge();
        known->second = seen;
    });
    lock.lock();
    return glances_[job->id];
}

// A wrapper that cannot be reached does not keep the job's resources for longer than a record may take.
void Yielder::warn(const JobPtr& job, Round& round) {
    const Yield& yield = *job->yield;
    const bool isWarned = yield.stage == YieldStage::Warned;
    bool isReady =
        round.now - yield.changed > (isWarned ? yield.grace : context_.settings.recordGrace + kWrappersGlance);
    const Glance glance = glanceAt(job);
    if (!isWarned && glance.wasWarned)
        return round.changes.push_back(advanced(*job, YieldStage::Warned, "it has been sent SIGUSR1"));
    isReady = isReady || (isWarned && glance.hasYielded);
    if (isReady) return round.ready.push_back(job->id);
    if (!isWarned && job->subState == SubState::Suspended) round.commands[JobAction::Resume].push_back(job);
}

// Slurm would requeue even a job that has ended, so it is read once more, in case a person has just cancelled or held
// one. The stage is stored before the command, so that any hold that is found later is known to be gridgate's.
void Yielder::commit(Round& round) const {
    context_.following.refresh(kLongestRefresh);
    const std::shared_ptr<const Snapshot> snapshot = context_.board.current();
    if (context_.isStale(snapshot->jobs)) return;
    std::vector<JobChange> intents;
    for (const auto& [job, error] : control_.look(round.ready)) {
        if (!job || !job->isYielding() || job->subState == SubState::Held) continue;
        const JobInfo& listed = snapshot->jobs.value->listingOf(job->id);
        if (listed.jobId.empty() || listed.jobStatus == JobStatus::Done || listed.cause == Cause::Completing) continue;
        if (job->yield->stage < YieldStage::Requeuing)
            intents.push_back(advanced(*job, YieldStage::Requeuing, "the scheduler is asked to take it back",
                                       listed.cause == Cause::HeldWhileRunning));
        round.commands[job->isOnHosts() ? JobAction::Requeue : JobAction::Hold].push_back(job);
    }
    context_.jobs.apply(intents);
}

void Yielder::send(JobAction action, const std::vector<JobPtr>& jobs, Round& round) {
    const std::vector<std::optional<Status>> results = checkedControl(context_.backend, action, jobs);
    for (size_t i = 0; i < jobs.size(); ++i) {
        const Job& job = *jobs[i];
        const Status result = results.at(i).value_or(Status{Verdict::TryAgain});  // a poll will show its end
        if (!result.done()) restsUntil_[job.id] = context_.system.steadyNow() + kRestAfterFailure;
        if (action == JobAction::Hold) continue;  // the next poll shows whether it came in time
        if (action == JobAction::Resume) {
            if (result.done()) round.changes.push_back({job.id, event::Moved{SubState::Suspended, SubState::Running}});
        } else if (result.done()) {
            round.changes.push_back(advanced(job, YieldStage::Requeued, "the scheduler is requeuing it"));
        } else if (result.verdict == Verdict::Refused) {
            round.changes.push_back(advanced(job, YieldStage::Failed, "the scheduler refused: " + result.reason));
            context_.folderWork.post(job.account, groupOf(job),
                                     [this, own = jobs[i]] { context_.folderOf(*own).withdrawYield(); });
        }
    }
}

}  // namespace gridgate
