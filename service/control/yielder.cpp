#include "service/control/yielder.h"

#include "service/cluster/checked_control.h"

namespace gridgate {
namespace {

constexpr Seconds kWrappersReaction(3);
constexpr Seconds kBackoffAfterFailure(10);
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

Yielder::Yielder(const Settings& settings, const TimeSource& clock, JobTable& jobs, JobDocuments& documents,
                 Cluster& cluster, JobFolders& folders, const JobControl& control)
    : settings_(settings),
      clock_(clock),
      jobs_(jobs),
      documents_(documents),
      cluster_(cluster),
      folders_(folders),
      control_(control) {
    track(jobs.followed());
    jobs.subscribe(JobTopic::AwaitsYield, [this](const std::vector<JobPtr>& changed) { track(changed); });
}

void Yielder::track(const std::vector<JobPtr>& jobs) {
    const Lock lock(mutex_);
    for (const JobPtr& job : jobs) {
        if (job->yield) ids_.insert(job->id);
    }
    task_.wake();
}

void Yielder::checkOtherJob(const Strings& ids, const std::string& otherId) const {
    const JobPtr other = jobs_.find(otherId);
    if (!other) throw unknownActivity(otherId);
    if (isAmong(other->id, ids)) fail(ErrorKind::Invalid, "activity {} cannot yield for itself", other->id);
    if (hasHadItsTurn(other))
        fail(ErrorKind::WrongState, "activity {} needs no room: {}", other->id, presentState(*other));
}

std::optional<std::string> Yielder::obstacleFor(const Job& job, const Yield& terms, bool mayResume) const {
    if (job.yield && job.yield->stage != YieldStage::Failed) return std::nullopt;
    if (!job.isOnHosts())
        return presentState(job) + ", and only a job that runs or is suspended has anything to give up";
    if (!documents_.isRerunnable(job)) return "it is not Rerunnable, so it may not start again";
    if (job.subState == SubState::Suspended && terms.grace > Seconds(0) && !mayResume)
        return "it must be resumed to checkpoint, which you may not do; give it a grace of 0";
    return std::nullopt;
}

std::vector<JobAnswer> Yielder::ask(const Strings& ids, const Yield& terms, bool mayResume) {
    if (!terms.forJob.empty()) checkOtherJob(ids, terms.forJob);
    std::vector<JobChange> changes;
    std::map<std::string, std::string> obstacles;
    for (const auto& [job, error] : control_.look(ids)) {
        if (!job) continue;
        const size_t before = changes.size();
        std::string obstacle = presentState(*job);
        for (const JobAnswer& part : control_.look(partsOf(*job))) {
            const std::optional<std::string> own = part.job ? obstacleFor(*part.job, terms, mayResume) : obstacle;
            if (!own) changes.push_back({part.job->id, event::YieldAsked{terms}, nullptr, noteOn(terms)});
            if (own && (!job->isSweep() || (part.job && part.job->isOnHosts()))) obstacle = *own;
        }
        if (changes.size() == before) obstacles[job->id] = obstacle;
        // A sweep's waiting members would only take the room that the others give up.
        if (changes.size() == before || !job->isSweep()) continue;
        for (const JobAnswer& part : control_.look(partsOf(*job))) {
            if (part.job && part.job->subState == SubState::Queued && !part.job->yield &&
                documents_.isRerunnable(*part.job))
                changes.push_back({part.job->id, event::YieldAsked{terms}, nullptr, noteOn(terms)});
        }
    }
    jobs_.apply(changes);
    std::vector<JobAnswer> answers = control_.look(ids);
    for (auto& [job, error] : answers) {
        if (job && obstacles.contains(job->id)) error = wrongState(*job, "yielded", obstacles[job->id]);
    }
    return answers;
}

std::vector<JobPtr> Yielder::underWay() {
    std::vector<JobPtr> jobs;
    const Lock lock(mutex_);
    std::erase_if(ids_, [&](const std::string& id) REQUIRES(mutex_) {
        const JobPtr job = jobs_.find(id);
        if (!job || !job->yield || job->yield->stage > YieldStage::Warned) folderStates_.erase(id);
        if (!job || !job->yield || job->yield->stage == YieldStage::Failed) return true;
        jobs.push_back(job);
        return false;
    });
    return jobs;
}

void Yielder::step() {
    std::erase_if(backoffUntil_, [&](const auto& each) { return each.second <= clock_.steadyNow(); });
    if (cluster_.isStale(cluster_.snapshot()->jobs)) return;
    Round round{clock_.time()};
    for (const JobPtr& job : underWay()) {
        if (!backoffUntil_.contains(job->id)) advance(job, round);
    }
    if (!round.ready.empty()) commit(round);
    for (const auto& [action, jobs] : round.commands) send(action, jobs, round);
    jobs_.apply(round.changes);
    if (!round.commands.empty()) cluster_.pollJobsSoon();
    if (round.toRelease.empty()) return;
    for (const auto& [job, error] : control_.move(JobAction::Release, round.toRelease)) {
        if (!job || !error) continue;
        log::warning("{}", error->what());
        backoffUntil_[job->id] = clock_.steadyNow() + kBackoffAfterFailure;
    }
}

void Yielder::advance(const JobPtr& job, Round& round) {
    const Yield& yield = *job->yield;
    if (yield.stage == YieldStage::Held) {
        if (yield.returnsAtOnce || (!yield.forJob.empty() && hasHadItsTurn(jobs_.find(yield.forJob))))
            round.toRelease.push_back(job->id);
    } else if (job->subState == SubState::Held) {
        round.changes.push_back(
            advanced(*job, YieldStage::Held, "it has nothing allocated", yield.stage < YieldStage::Requeuing));
        round.changes.back().basis = job;
    } else if (yield.stage == YieldStage::Requeued) {
        const bool isLeaving = cluster_.snapshot()->jobs.value->listingOf(job->id).cause == Cause::Completing;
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
Yielder::FolderState Yielder::folderStateOf(const JobPtr& job) {
    Lock lock(mutex_);
    if (std::exchange(folderStates_[job->id].isBeingRead, true)) return folderStates_[job->id];
    lock.unlock();
    folders_.post(*job, [this, job] {
        const bool isWarned = job->yield->stage == YieldStage::Warned;
        FolderState seen;
        try {
            const JobFolder folder = folders_.of(*job);
            if (!isWarned) folders_.writeFor(*job, [&] { folder.askToYield(); });
            seen = {.wasWarned = isWarned || folder.wasWarned(), .hasYielded = isWarned && folder.hasYielded()};
        } catch (const std::exception& error) {
            log::debug("activity {}: {}", job->id, error.what());
        }
        const Lock again(mutex_);
        const auto known = folderStates_.find(job->id);
        if (known == folderStates_.end()) return;
        if (seen.wasWarned > known->second.wasWarned || seen.hasYielded > known->second.hasYielded) task_.wake();
        known->second = seen;
    });
    lock.lock();
    return folderStates_[job->id];
}

// A wrapper that cannot be reached does not keep the job's resources for longer than a record may take.
void Yielder::warn(const JobPtr& job, Round& round) {
    const Yield& yield = *job->yield;
    const bool isWarned = yield.stage == YieldStage::Warned;
    bool isReady = round.now - yield.changed > (isWarned ? yield.grace : settings_.recordGrace + kWrappersReaction);
    const FolderState folder = folderStateOf(job);
    if (!isWarned && folder.wasWarned)
        return round.changes.push_back(advanced(*job, YieldStage::Warned, "it has been sent SIGUSR1"));
    isReady = isReady || (isWarned && folder.hasYielded);
    if (isReady) return round.ready.push_back(job->id);
    if (!isWarned && job->subState == SubState::Suspended) round.commands[JobAction::Resume].push_back(job);
}

// Slurm would requeue even a job that has ended, so it is read once more, in case a person has just cancelled or held
// one. The stage is stored before the command, so that any hold that is found later is known to be gridgate's.
void Yielder::commit(Round& round) const {
    cluster_.pollJobsNow();
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    if (cluster_.isStale(snapshot->jobs)) return;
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
    jobs_.apply(intents);
}

void Yielder::send(JobAction action, const std::vector<JobPtr>& jobs, Round& round) {
    const std::vector<std::optional<Status>> results = checkedControl(cluster_.backend(), action, jobs);
    for (size_t i = 0; i < jobs.size(); ++i) {
        const Job& job = *jobs[i];
        const Status result = results.at(i).value_or(Status{Verdict::TryAgain});  // a poll will show its end
        if (!result.done()) backoffUntil_[job.id] = clock_.steadyNow() + kBackoffAfterFailure;
        if (action == JobAction::Hold) continue;  // the next poll shows whether it came in time
        if (action == JobAction::Resume) {
            if (result.done()) round.changes.push_back({job.id, event::ResumeDone{}});
        } else if (result.done()) {
            round.changes.push_back(advanced(job, YieldStage::Requeued, "the scheduler is requeuing it"));
        } else if (result.verdict == Verdict::Refused) {
            round.changes.push_back(advanced(job, YieldStage::Failed, "the scheduler refused: " + result.reason));
            folders_.post(job, [this, own = jobs[i]] { folders_.of(*own).withdrawYield(); });
        }
    }
}

}  // namespace gridgate
