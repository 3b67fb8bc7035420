#include "service/core/dispatcher.h"

#include "model/sweep_id.h"
#include "service/core/unstarted.h"

namespace gridgate {
namespace {

constexpr int64_t kArraysInATurn = 4;  // a sweep's members may be of several kinds in turn
constexpr int64_t kBacklog = 64;
constexpr size_t kTurnsInAStep = 512;
constexpr size_t kTurnsInAFlood = 32;
constexpr Seconds kGathering(3);
constexpr Seconds kLongestWaitForOrder(1);

// Such as a lack of memory.
Status internalFault(const std::exception& error) {
    return {Verdict::Unknown, fmt::format("gridgate failed while submitting it: {}", error.what()), Scope::Job};
}

}  // namespace

Dispatcher::Dispatcher(const Context& context, TaskPool& submitting)
    : context_(context),
      submitting_(submitting),
      largestArray_(context.backend.capabilities().hasArrays ? context.settings.limits.arraySize : 1),
      sizes_(largestArray_) {}

void Dispatcher::step() {
    storeResults();
    tidy();
    prepareSome();
    submitPrepared();
    confirmRefusals();
    storeResults();
    // While there is a backlog, a poll after each step would only slow the scheduler down.
    if (underWay_ < kBacklog && std::exchange(owesPoll_, false)) context_.following.nudge();
}

void Dispatcher::tidy() {
    const Moment now = context_.system.steadyNow();
    if (now < nextTidying_) return;
    nextTidying_ = now + Milliseconds(200);

    const Strings due = context_.deferrals.takeDueJobs();
    const std::vector<Lane> busy = context_.jobs.withLines([&](WaitingLines& lines) {
        for (const std::string& id : due) lines.bringBack(id);
        return lines.busyLanes();
    });
    std::erase_if(gatheringUntil_, [&](const auto& each) { return each.second <= now; });
    const auto has = [&](const std::string& id, auto property) {
        const JobPtr job = context_.jobs.find(id);
        return job && std::invoke(property, *job);
    };
    context_.deferrals.tidy(busy, [&](const std::string& id) { return has(id, &Job::awaitsSubmission); });
    const std::lock_guard lock(mutex_);
    sizes_.keepOnly([&](const std::string& id) { return has(id, std::not_fn(&Job::isEnded)); });
}

// Callers wait for acceptance, while a job loses little by reaching a full queue later. So while jobs pour in far
// faster than any scheduler takes them, some are picked once a second and the processors are left to the callers.
bool Dispatcher::yieldsToFlood() {
    constexpr Milliseconds kGlance(50);
    constexpr Milliseconds kGapInAFlood(2);
    const Moment now = context_.system.steadyNow();
    const int64_t arrivals = context_.jobs.arrivals();
    if (std::exchange(arrivalsAtStep_, arrivals) != arrivals) lastArrival_ = now;
    const bool isQuiet = now - lastArrival_ >= kGlance;
    if (const Milliseconds elapsed = now - lastGlance_; elapsed >= kGlance) {
        isFlooded_ = (arrivals - std::exchange(arrivalsAtGlance_, arrivals)) * kGapInAFlood >= elapsed;
        lastGlance_ = now;
    }
    isFlooded_ = isFlooded_ && !isQuiet;
    if (isFlooded_ && now - lastPick_ < Seconds(1)) return true;
    lastPick_ = now;
    return false;
}

// Members whose inputs are fetched become ready one by one, and would make an array of every few.
bool Dispatcher::isLeftToGather(const Pick& pick) {
    const Job& first = *pick.jobs.front();
    if (pick.isProbe || largestArray_ == 1 || !first.isMember() || !first.staging || !first.staging->fetches)
        return false;
    const std::string sweep = sweepOf(first.id);
    const std::lock_guard lock(mutex_);
    return std::ssize(pick.jobs) < sizes_.of(sweep) &&
           !gatheringUntil_.try_emplace(sweep, context_.system.steadyNow() + kGathering).second;
}

std::shared_ptr<TagSearch> Dispatcher::searchFor(const Job& job, Searches& searches) const {
    std::shared_ptr<TagSearch>& search = searches[job.account];
    if (!search) search = std::make_shared<TagSearch>(context_.backend, job.account);
    return search;
}

void Dispatcher::prepareSome() {
    if (yieldsToFlood()) return;
    std::unique_lock lock(mutex_);
    const ArraySizes sizes = sizes_;
    lock.unlock();
    const PickTerms terms{
        [&](const Lane& lane) { return context_.deferrals.passageOf(lane); },
        [&](const std::string& sweep) { return sizes.of(sweep) > 1 ? kArraysInATurn * sizes.of(sweep) : 1; },
        context_.board.current()->roomForOurJobs(), isFlooded_ ? kTurnsInAFlood : kTurnsInAStep};
    Searches searches;
    for (Pick& pick : context_.jobs.withLines([&](WaitingLines& lines) { return lines.pick(terms); })) {
        if (isLeftToGather(pick)) {
            context_.jobs.withLines([&](WaitingLines& lines) {
                for (const JobPtr& job : pick.jobs) lines.putBack(job->id);
            });
            continue;
        }
        const JobPtr first = pick.jobs.front();
        underWay_ += std::ssize(pick.jobs);
        lock.lock();
        const auto preparation =
            preparations_.insert(preparations_.end(), {Lane::of(*first), context_.system.steadyNow()});
        lock.unlock();
        const int64_t largest = sizes.of(sweepOf(first->id));

        context_.folderWork.post(first->account, groupOf(*first),
                                 [=, this, pick = std::move(pick), search = searchFor(*first, searches)] {
                                     std::vector<Attempt> attempts{{pick.jobs, pick.isProbe}};
                                     try {
                                         if (pick.isProbe || !context_.deferrals.causeFor(*first))
                                             attempts = prepareAttempts(context_, pick, largest, *search);
                                     } catch (const std::exception& error) {
                                         attempts.front().failure = internalFault(error);
                                     }
                                     for (Attempt& attempt : attempts) {
                                         if (attempt.failure) defer(context_, attempt);
                                     }
                                     const std::lock_guard done(mutex_);
                                     preparation->attempts = std::move(attempts);
                                     context_.dispatching.nudge();
                                 });
    }
}

// A lane's jobs go in order, unless one's folder is slow.
std::vector<Attempt> Dispatcher::takePrepared() {
    const Moment overdue = context_.system.steadyNow() - kLongestWaitForOrder;
    std::vector<Attempt> ready;
    std::set<Lane> blocked;
    const std::lock_guard lock(mutex_);
    for (auto at = preparations_.begin(); at != preparations_.end();) {
        if (!at->attempts && at->began > overdue) blocked.insert(at->lane);
        if (!at->attempts || blocked.contains(at->lane)) {
            ++at;
            continue;
        }
        for (Attempt& attempt : *at->attempts) (attempt.submission ? ready : finished_).push_back(std::move(attempt));
        at = preparations_.erase(at);
    }
    return ready;
}

void Dispatcher::submitPrepared() {
    std::vector<Attempt> attempts = takePrepared();
    std::vector<JobChange> intents;
    for (const Attempt& attempt : attempts) {
        for (const JobPtr& job : attempt.jobs) intents.push_back({job->id, event::SubmitBegun{}});
    }
    std::vector<JobPtr> begun;
    try {
        begun = context_.jobs.apply(intents);
    } catch (const std::exception&) {
        const std::lock_guard lock(mutex_);
        preparations_.push_front({{}, {}, std::move(attempts)});
        throw;
    }

    auto next = begun.begin();
    for (Attempt& attempt : attempts) {
        const std::span own(std::exchange(next, next + std::ssize(attempt.jobs)), attempt.jobs.size());
        const auto isGoing = [](const JobPtr& job) { return job && job->subState == SubState::Submitting; };
        if (std::ranges::all_of(own, isGoing)) {
            attempt.jobs.assign(own.begin(), own.end());
            const JobPtr first = own.front();
            submitting_.post(first->account, groupOf(*first),
                             [this, attempt = std::move(attempt)]() mutable { submit(std::move(attempt)); });
            continue;
        }
        // One has been held or cancelled since it was picked. The rest of its array is packed anew.
        for (const JobPtr& job : own) {
            if (isGoing(job)) attempt.changes.push_back({job->id, event::SubmitFailed{}});
        }
        finish(std::move(attempt));
    }
}

void Dispatcher::submit(Attempt attempt) {
    const JobPtr first = attempt.jobs.front();
    const std::string sweep = sweepOf(first->id);
    const auto isStillWanted = [&](const JobPtr& job) {
        const JobPtr latest = context_.jobs.find(job->id);
        return latest && latest->subState == SubState::Submitting;
    };
    std::unique_lock lock(mutex_);
    const bool hasShrunk = std::ssize(attempt.jobs) > sizes_.of(sweep);
    lock.unlock();
    if (hasShrunk || (!attempt.isProbe && context_.deferrals.causeFor(*first)) ||
        !std::ranges::all_of(attempt.jobs, isStillWanted)) {
        attempt.record(event::SubmitFailed{});
        return finish(std::move(attempt));
    }

    Result<std::string> result = Status{};
    try {
        result = context_.backend.submit(attempt.submission.value());
    } catch (const std::exception& error) {
        result = internalFault(error);
    }

    lock.lock();
    if (result.done()) sizes_.noteSuccess(sweep);
    if (result.verdict == Verdict::Refused && attempt.jobs.size() == 1) {
        refusals_.push_back({std::move(attempt), result.reason});
        return context_.dispatching.nudge();
    }
    lock.unlock();

    if (!result.done()) noteRefusedOrFailed(attempt, result);
    for (int64_t i = 0; result.done() && i < std::ssize(attempt.jobs); ++i) {
        context_.deferrals.noteAnswer(*attempt.jobs[i]);
        const std::string id = attempt.jobs.size() == 1 ? result.value : context_.backend.taskId(result.value, i + 1);
        attempt.changes.push_back({attempt.jobs[i]->id, event::Submitted{id}});
    }
    finish(std::move(attempt));
}

// An array may be refused, or find no room, for its size alone. So it is halved until a member goes by itself.
void Dispatcher::noteRefusedOrFailed(Attempt& attempt, const Status& result) {
    const Job& first = *attempt.jobs.front();
    attempt.record(event::SubmitFailed{result.verdict != Verdict::TryAgain});
    if (attempt.jobs.size() > 1 &&
        (result.verdict != Verdict::TryAgain || result.isLackOfRoom || result.scope == Scope::Job)) {
        const std::lock_guard lock(mutex_);
        sizes_.noteFailure(sweepOf(first.id), std::ssize(attempt.jobs), result.verdict);
        if (result.verdict != Verdict::Unknown || result.isLackOfRoom) return;
    }
    attempt.failure = result;
    // Options of its own may have sent it to another queue than its lane's.
    const Launch& launch = attempt.submission.value().launch;
    if (result.scope == Scope::Queue && (!launch.nativeOptions.empty() || !first.reservation.empty()))
        attempt.failure->scope = Scope::Job;
    // Other jobs have got through since it first failed.
    if (result.isScopeGuessed && context_.deferrals.holdsAlone(first)) attempt.failure->scope = Scope::Job;
    // A command may hang for one job's sake. If the scheduler is down, the search that comes next shows that.
    const bool isAnswer = result.verdict == Verdict::TryAgain || result.isLackOfRoom;
    if (!isAnswer) attempt.failure->scope = Scope::Job;
    if (isAnswer) context_.deferrals.noteAnswer(first, attempt.failure->scope);
    defer(context_, attempt);
}

void Dispatcher::confirmRefusals() {
    std::unique_lock lock(mutex_);
    std::vector<Refusal> refusals = std::exchange(refusals_, {});
    lock.unlock();
    Searches searches;
    for (Refusal& refusal : refusals) {
        const JobPtr job = refusal.attempt.jobs.front();
        context_.folderWork.post(
            job->account, groupOf(*job),
            [this, job, refusal = std::move(refusal), search = searchFor(*job, searches)]() mutable {
                Attempt& attempt = refusal.attempt;
                try {
                    confirmRefusal(context_, attempt, refusal.reason, *search);
                } catch (const std::exception& error) {
                    attempt.failure = internalFault(error);
                }
                if (attempt.failure) defer(context_, attempt);
                if (!attempt.failure) context_.deferrals.noteAnswer(*job);
                finish(std::move(attempt));
            });
    }
}

void Dispatcher::finish(Attempt attempt) {
    attempt.submission.reset();
    const std::lock_guard lock(mutex_);
    finished_.push_back(std::move(attempt));
    context_.dispatching.nudge();
}

void Dispatcher::storeResults() {
    std::unique_lock lock(mutex_);
    std::vector<Attempt> attempts = std::exchange(finished_, {});
    lock.unlock();
    std::vector<JobChange> changes;
    for (const Attempt& attempt : attempts)
        changes.insert(changes.end(), attempt.changes.begin(), attempt.changes.end());
    try {
        context_.jobs.apply(changes);
    } catch (const std::exception&) {
        // Some may have been stored. To take a copy off the count twice would be unsafe, and to leave it on is not.
        for (Attempt& attempt : attempts)
            std::erase_if(attempt.changes, [](const JobChange& each) {
                return std::holds_alternative<event::SubmitFailed>(each.event);
            });
        lock.lock();
        std::ranges::move(attempts, std::back_inserter(finished_));
        throw;
    }

    for (const Attempt& attempt : attempts) {
        underWay_ -= std::ssize(attempt.jobs);
        owesPoll_ = owesPoll_ || (!attempt.failure && !attempt.changes.empty());
        if (attempt.isProbe) context_.deferrals.noteUntried(*attempt.jobs.front());
        const bool isAlone = attempt.failure && attempt.failure->scope == Scope::Job;
        for (const JobPtr& job : attempt.jobs) {
            const bool staysOut = isAlone && context_.deferrals.holdsAlone(*job);
            context_.jobs.withLines(
                [&](WaitingLines& lines) { staysOut ? lines.setAside(job->id) : lines.putBack(job->id); });
        }
        if (!attempt.overdue.empty()) giveUp(context_, attempt.overdue, attempt.failure->generalReason());
    }
}

}  // namespace gridgate
