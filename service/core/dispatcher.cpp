#include "service/core/dispatcher.h"

#include <future>

#include "model/sweep_id.h"

namespace gridgate {
namespace {

constexpr size_t kBatchesInAStep = 8;
constexpr int64_t kArraysInATurn = 4;  // a sweep's members may be of several kinds in turn
constexpr Seconds kLongestStep(2);     // after which other owners get their turn
constexpr Seconds kGathering(3);
constexpr Milliseconds kFirstRest(1000);
constexpr Milliseconds kLongestRest(30'000);

Strings activitiesIn(const Launch& launch) {
    Strings ids;
    for (const Launch& task : launch.tasks) ids.push_back(task.id);
    return ids.empty() ? Strings{launch.id} : ids;
}

}  // namespace

Dispatcher::Dispatcher(const Context& context)
    : context_(context),
      largestArray_(context.backend.capabilities().hasArrays ? context.settings.limits.arraySize : 1),
      sizes_(largestArray_) {}

// Callers wait for acceptance, while a job loses little by reaching a full queue later. So while jobs pour in far
// faster than any scheduler takes them, one batch goes each second and the processors are left to the callers.
bool Dispatcher::yieldToFlood() {
    constexpr Milliseconds kGlance(50);
    constexpr int64_t kFloodInAGlance = 25;
    for (Milliseconds waited{}; waited < Seconds(1); waited += kGlance) {
        const int64_t before = std::exchange(arrivalsSeen_, context_.jobs.arrivals());
        if (arrivalsSeen_ - before < kFloodInAGlance) return false;
        std::this_thread::sleep_for(kGlance);
    }
    return true;
}

void Dispatcher::step() {
    const size_t most = inBacklog_ && !yieldToFlood() ? kBatchesInAStep * kBatchSize : kBatchSize;
    std::vector<JobPtr> jobs =
        context_.jobs.nextToSubmit(most, restingOwners(), largestArray_ > 1 ? kArraysInATurn * largestArray_ : 1);
    // While there is a backlog, a poll after each step would only slow the scheduler down.
    const bool wasInBacklog = std::exchange(inBacklog_, jobs.size() >= most);
    if (jobs.empty() && wasInBacklog) context_.following.nudge();
    sizes_.keepOnly([&](const std::string& id) {
        const JobPtr sweep = context_.jobs.find(id);
        return sweep && !sweep->isEnded();
    });
    letMembersGather(jobs);
    if (jobs.empty()) return;

    // One batch's folders are made while the one before it is with the scheduler.
    BatchMaker maker(context_, std::move(jobs), sizes_);
    const auto prepare = [&] { return std::async(std::launch::async, [&] { return maker.next(); }); };
    const Instant end = context_.system.now() + kLongestStep;
    for (std::future<Batch> next = prepare(); next.valid();) {
        Batch batch = next.get();
        if (!maker.isDone() && context_.system.now() < end) next = prepare();
        handOver(std::move(batch));
    }
    if (!inBacklog_) context_.following.nudge();
    context_.dispatching.nudge();
}

// Members whose inputs are fetched become ready one by one, and would make an array of every few.
void Dispatcher::letMembersGather(std::vector<JobPtr>& jobs) {
    const Instant now = context_.system.now();
    std::erase_if(gatheringUntil_, [&](const auto& each) { return each.second <= now; });
    std::map<std::string, int64_t> ready;
    for (const JobPtr& job : jobs) {
        if (largestArray_ > 1 && job->isMember() && job->staging && job->staging->fetches) ++ready[sweepOf(job->id)];
    }
    std::erase_if(ready, [&](const auto& each) {
        return each.second >= sizes_.of(each.first) || gatheringUntil_.try_emplace(each.first, now + kGathering).second;
    });
    std::erase_if(jobs, [&](const JobPtr& job) { return ready.contains(sweepOf(job->id)); });
}

void Dispatcher::handOver(Batch batch) {
    const std::set<std::string> resting = restingOwners();
    for (const auto& [job, reason] : batch.delayed) {
        if (!resting.contains(job->owner))
            batch.settled.push_back(deferral(*job, reason, job->subState == SubState::Submitting));
    }
    context_.jobs.apply(batch.settled);
    std::vector<Submission> submissions;
    for (auto& [job, submission] : batch.ready) {
        const bool hasShrunk = std::ssize(submission.launch.tasks) > sizes_.of(sweepOf(job->id));
        if (!resting.contains(job->owner) && !hasShrunk) submissions.push_back(std::move(submission));
    }
    submit(std::move(submissions));
}

void Dispatcher::submit(std::vector<Submission> all) {
    std::vector<JobChange> intents;
    for (const Submission& each : all) {
        for (std::string& id : activitiesIn(each.launch)) intents.push_back({std::move(id), event::SubmitBegun{}});
    }
    const std::vector<JobPtr> begun = context_.jobs.apply(intents);

    // A job may have been held or cancelled since it was picked. The rest of its array is then packed anew.
    const auto isGoing = [](const JobPtr& job) { return job && job->subState == SubState::Submitting; };
    std::vector<Submission> submissions;
    std::vector<JobPtr> firsts;
    auto next = begun.begin();
    for (Submission& each : all) {
        const auto first = std::exchange(next, next + std::max<int64_t>(std::ssize(each.launch.tasks), 1));
        if (!std::all_of(first, next, isGoing)) continue;
        submissions.push_back(std::move(each));
        firsts.push_back(*first);
    }
    if (submissions.empty()) return;

    const std::vector<Result<std::string>> results = context_.backend.submit(submissions);
    if (std::ranges::all_of(results, &Status::done)) sizes_.noteSuccess(sweepOf(firsts.front()->id));
    std::vector<JobChange> changes;
    for (size_t i = 0; i < submissions.size(); ++i) {
        const Launch& launch = submissions[i].launch;
        if (results.at(i).done()) rests_.erase(firsts[i]->owner);
        if (launch.tasks.empty()) concludeSubmission(*firsts[i], results[i], changes);
        if (!launch.tasks.empty()) concludeArray(launch, *firsts[i], results[i], changes);
    }
    context_.jobs.apply(changes);
}

void Dispatcher::concludeSubmission(const Job& job, const Result<std::string>& result,
                                    std::vector<JobChange>& changes) {
    if (result.done()) {
        changes.push_back({job.id, event::Submitted{result.value}});
    } else if (result.verdict != Verdict::Refused) {
        changes.push_back(deferral(job, result.reason, result.verdict == Verdict::Unknown));
    } else if (context_.folderOf(job).takeClaim()) {  // or else an earlier attempt has landed, and is found next
        changes.push_back({job.id, event::Ended{Outcome::Refused, result.reason}});
    }
}

// A refusal may be for the array's size, so only a member that is refused alone ends for it.
void Dispatcher::concludeArray(const Launch& array, const Job& first, const Result<std::string>& result,
                               std::vector<JobChange>& changes) {
    int64_t number = 0;
    if (result.done()) {
        for (const Launch& task : array.tasks)
            changes.push_back({task.id, event::Submitted{context_.backend.taskId(result.value, ++number)}});
        return;
    }
    sizes_.noteFailure(sweepOf(first.id), std::ssize(array.tasks), result.verdict);
    const JobEvent deferred = result.verdict == Verdict::Refused
                                  ? event::SubmitDeferred{result.reason, true}
                                  : deferral(first, result.reason, result.verdict == Verdict::Unknown).event;
    for (const Launch& task : array.tasks) changes.push_back({task.id, deferred});
}

JobChange Dispatcher::deferral(const Job& job, const std::string& reason, bool inDoubt) {
    const Instant now = context_.system.now();
    Rest& rest = rests_[job.owner];
    if (rest.until <= now) {
        rest.length = std::clamp(2 * rest.length, kFirstRest, kLongestRest);
        rest.until = now + rest.length;
    }
    return {job.id, event::SubmitDeferred{reason, inDoubt}};
}

std::set<std::string> Dispatcher::restingOwners() const {
    std::set<std::string> owners;
    for (const auto& [owner, rest] : rests_) {
        if (rest.until > context_.system.now()) owners.insert(owner);
    }
    return owners;
}

}  // namespace gridgate
