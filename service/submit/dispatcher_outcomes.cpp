// The second half of an attempt: the submit command, and what is made of its answer.
#include <cassert>

#include "service/folders/unstarted.h"
#include "service/submit/dispatcher.h"

namespace gridgate {

void Dispatcher::submit(Attempt attempt) {
    const JobPtr first = attempt.jobs.front();
    assert(first->subState == SubState::Submitting && first->copies > 0);  // the intent is on disk
    const auto isStillWanted = [&](const JobPtr& job) {
        const JobPtr latest = jobs_.findInMemory(job->id);
        return latest && latest->subState == SubState::Submitting;
    };
    Lock lock(mutex_);
    const bool hasShrunk = std::ssize(attempt.jobs) > sizes_.of(*first);
    lock.unlock();
    if (hasShrunk || (!attempt.isProbe && deferrals_.causeFor(*first)) ||
        !std::ranges::all_of(attempt.jobs, isStillWanted)) {
        attempt.record(event::SubmitFailed{});
        return finish(std::move(attempt));
    }

    Result<std::string> result = Status{};
    try {
        result = cluster_.backend().submit(attempt.submission.value());
    } catch (const std::exception& error) {
        result = internalFault(error);
    }

    lock.lock();
    if (result.done()) sizes_.noteSuccess(*first);
    if (result.verdict == Verdict::Refused && attempt.jobs.size() == 1) {
        sizes_.noteRefusedAlone(*first, clock_.steadyNow());
        refusals_.push_back({std::move(attempt), result.reason});
        return task_.wake();
    }
    lock.unlock();

    if (!result.done()) noteRefusedOrFailed(attempt, result);
    for (int64_t i = 0; result.done() && i < std::ssize(attempt.jobs); ++i) {
        deferrals_.noteAnswer(*attempt.jobs[i]);
        const std::string id = attempt.jobs.size() == 1 ? result.value : cluster_.backend().taskId(result.value, i + 1);
        attempt.changes.push_back({attempt.jobs[i]->id, event::Submitted{id}});
    }
    finish(std::move(attempt));
}

// An array may be refused, or find no room, for its size alone. So it is halved until a job goes by itself.
void Dispatcher::noteRefusedOrFailed(Attempt& attempt, const Status& result) {
    const Job& first = *attempt.jobs.front();
    attempt.record(event::SubmitFailed{result.verdict != Verdict::TryAgain});
    if (attempt.jobs.size() > 1 &&
        (result.verdict != Verdict::TryAgain || result.isLackOfRoom || result.scope == Scope::Job)) {
        const Lock lock(mutex_);
        sizes_.noteFailure(first, std::ssize(attempt.jobs), result.verdict, clock_.steadyNow());
        if (result.verdict != Verdict::Unknown || result.isLackOfRoom) return;
    }
    attempt.failure = result;
    // Options of its own may have sent it to another queue than its lane's.
    const Launch& launch = attempt.submission.value().launch;
    if (result.scope == Scope::Queue && (!launch.nativeOptions.empty() || !first.reservation.empty()))
        attempt.failure->scope = Scope::Job;
    // Other jobs have got through since it first failed.
    if (result.isScopeGuessed && deferrals_.holdsAlone(first)) attempt.failure->scope = Scope::Job;
    // A command may hang for one job's sake. If the scheduler is down, the search that comes next shows that.
    const bool isAnswer = result.verdict == Verdict::TryAgain || result.isLackOfRoom;
    if (!isAnswer) attempt.failure->scope = Scope::Job;
    if (isAnswer) deferrals_.noteAnswer(first, attempt.failure->scope);
    defer(attempt);
}

// Defers the scope of the attempt's failure at once, so that the attempts behind this one in the pools are not made.
void Dispatcher::defer(Attempt& attempt) {
    const Status& failure = attempt.failure.value();
    const Milliseconds limit = settings_.giveUpAfter;
    attempt.record(event::Deferred{failure.reason, !failure.isLackOfRoom});
    if (failure.scope == Scope::Job) {
        for (const JobPtr& job : attempt.jobs) {
            if (deferrals_.noteFailure(*job, failure) >= limit) attempt.overdue.push_back(job);
        }
        return;
    }
    if (deferrals_.noteFailure(*attempt.jobs.front(), failure) < limit) return;

    const Deferrals::Key key = Deferrals::Key::of(failure.scope, *attempt.jobs.front());
    attempt.overdue = attempt.jobs;
    jobs_.withLines([&](const WaitingLines& lines) {
        for (const Lane& lane : lines.busyLanes()) {
            if (key.covers(lane)) std::ranges::move(lines.waitingIn(lane), std::back_inserter(attempt.overdue));
        }
    });
    std::erase_if(attempt.overdue, [&](const JobPtr& job) { return clock_.time() - job->lastMove() < limit; });
}

void Dispatcher::confirmRefusals() {
    Lock lock(mutex_);
    std::vector<Refusal> refusals = std::exchange(refusals_, {});
    lock.unlock();
    Searches searches;
    for (Refusal& refusal : refusals) {
        const JobPtr job = refusal.attempt.jobs.front();
        folders_.post(*job, [this, job, refusal = std::move(refusal), search = searchFor(*job, searches)]() mutable {
            Attempt& attempt = refusal.attempt;
            try {
                preparer_.confirmRefusal(attempt, refusal.reason, *search);
            } catch (const std::exception& error) {
                attempt.failure = internalFault(error);
            }
            if (attempt.failure) defer(attempt);
            if (!attempt.failure) deferrals_.noteAnswer(*job);
            finish(std::move(attempt));
        });
    }
}

void Dispatcher::finish(Attempt attempt) {
    attempt.submission.reset();
    const Lock lock(mutex_);
    finished_.push_back(std::move(attempt));
    task_.wake();
}

void Dispatcher::storeResults() {
    Lock lock(mutex_);
    std::vector<Attempt> attempts = std::exchange(finished_, {});
    lock.unlock();
    std::vector<JobChange> changes;
    for (const Attempt& attempt : attempts)
        changes.insert(changes.end(), attempt.changes.begin(), attempt.changes.end());
    try {
        jobs_.apply(changes);
    } catch (const std::exception&) {
        // Some changes may have been stored. SubmitFailed is not repeated, since counting a copy too few could let the
        // job run twice, while one too many only costs a look for it.
        for (Attempt& attempt : attempts)
            std::erase_if(attempt.changes, [](const JobChange& each) { return each.event.is<event::SubmitFailed>(); });
        lock.lock();
        std::ranges::move(attempts, std::back_inserter(finished_));
        throw;
    }

    for (const Attempt& attempt : attempts) {
        underWay_ -= std::ssize(attempt.jobs);
        assert(underWay_ >= 0);
        owesPoll_ = owesPoll_ || (!attempt.failure && !attempt.changes.empty());
        if (attempt.isProbe) deferrals_.noteUntried(*attempt.jobs.front());
        const bool isAlone = attempt.failure && attempt.failure->scope == Scope::Job;
        for (const JobPtr& job : attempt.jobs) {
            const bool staysOut = isAlone && deferrals_.holdsAlone(*job);
            jobs_.withLines([&](WaitingLines& lines) { staysOut ? lines.setAside(job->id) : lines.putBack(job->id); });
        }
        if (!attempt.overdue.empty()) giveUp(attempt.overdue, attempt.failure->generalReason());
    }
}

// Ends the jobs that still await submission as NotRun, in the background. A job whose claim cannot be taken goes on
// waiting, since a copy of it could still run.
void Dispatcher::giveUp(const std::vector<JobPtr>& jobs, const std::string& fault) {
    std::map<std::string, Strings> byAccount;
    for (const JobPtr& job : jobs) byAccount[job->account].push_back(job->id);
    const event::Ended end{Outcome::NotRun, givenUpFor(settings_.giveUpAfter, fault)};
    for (auto& [account, ids] : byAccount) {
        folders_.post(account, "give up", [this, end, ids = std::move(ids)] {
            std::vector<JobChange> changes;
            for (const std::string& id : ids) {
                const JobPtr job = jobs_.find(id);
                try {
                    if (job && job->awaitsSubmission()) changes.push_back({id, endUnstarted(folders_, *job, end), job});
                } catch (const Error& error) {
                    log::debug("activity {}: cannot give it up yet: {}", id, error.what());
                }
            }
            jobs_.apply(changes);
        });
    }
}

}  // namespace gridgate
