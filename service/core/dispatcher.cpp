#include "service/core/dispatcher.h"

#include "service/core/intake.h"
#include "system/parallel.h"

namespace gridgate {
namespace {

constexpr size_t kBatchSize = 64;
constexpr size_t kBatchesInAStep = 8;
constexpr Seconds kLongestStep(2);     // after which other owners get their turn
constexpr size_t kFoldersAtOnce = 16;  // each waits for the disk, and those that wait together share a flush
constexpr Milliseconds kFirstRest(1000);
constexpr Milliseconds kLongestRest(30'000);

bool hasMissedItsReservation(const Context& context, const Job& job) {
    if (job.reservation.empty()) return false;
    const std::optional<ReservationInfo> reservation =
        findReservation(*context.board.current(), job.reservation, context.now());
    return reservation && isOver(reservation->state);
}

}  // namespace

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
    const std::vector<JobPtr> jobs = context_.jobs.nextToSubmit(most, restingOwners());
    // While there is a backlog, a poll after each step would only slow the scheduler down.
    const bool wasInBacklog = std::exchange(inBacklog_, jobs.size() == most);
    if (jobs.empty() && wasInBacklog) context_.following.nudge();
    if (jobs.empty()) return;

    Searches searches;
    for (const JobPtr& job : jobs) {
        if (job->subState == SubState::Submitting && !searches.contains(job->account))
            searches.emplace(job->account, context_.backend.findTagged(job->account));
    }
    // One batch's folders are made while the one before it is with the scheduler.
    const Instant end = context_.system.now() + kLongestStep;
    std::span<const JobPtr> left = jobs;
    for (std::future<Batch> next = prepareBatch(left, searches); next.valid();) {
        Batch batch = next.get();
        if (!left.empty() && context_.system.now() < end) next = prepareBatch(left, searches);
        handOver(batch);
    }
    if (!inBacklog_) context_.following.nudge();
    context_.dispatching.nudge();
}

std::future<Dispatcher::Batch> Dispatcher::prepareBatch(std::span<const JobPtr>& left, const Searches& searches) const {
    const std::span<const JobPtr> jobs = left.first(std::min(left.size(), kBatchSize));
    left = left.subspan(jobs.size());
    return std::async(std::launch::async, [this, jobs, &searches] {
        Batch batch(jobs.size());
        inParallel(jobs.size(), kFoldersAtOnce, [&](size_t i) { batch[i] = {jobs[i], prepare(*jobs[i], searches)}; });
        return batch;
    });
}

void Dispatcher::handOver(Batch& batch) {
    const std::set<std::string> resting = restingOwners();
    std::vector<JobChange> settled;
    std::vector<Submission> submissions;
    for (auto& [job, preparation] : batch) {
        if (resting.contains(job->owner)) continue;
        if (auto* ready = std::get_if<Submission>(&preparation)) submissions.push_back(std::move(*ready));
        if (const auto* event = std::get_if<JobEvent>(&preparation)) settled.push_back({job->id, *event});
        if (const auto* delay = std::get_if<Delay>(&preparation))
            settled.push_back(deferral(*job, delay->reason, job->subState == SubState::Submitting));
    }
    context_.jobs.apply(settled);
    submit(std::move(submissions));
}

Dispatcher::Preparation Dispatcher::prepare(const Job& job, const Searches& searches) const {
    try {
        if (const auto nativeId = findEarlierAttempt(job, searches)) return event::Submitted{*nativeId};
        if (hasMissedItsReservation(context_, job)) {
            if (!context_.folderOf(job).takeClaim()) return {};
            return event::Ended{Outcome::NotRun,
                                fmt::format("reservation {} ended before the job could start", job.reservation)};
        }
        Submission submission = translateStored(context_, job);
        context_.folderOf(job).prepare(submission.script);
        return submission;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Unavailable) return Delay{error.what()};
        return event::Ended{Outcome::Refused, error.what()};
    }
}

std::optional<std::string> Dispatcher::findEarlierAttempt(const Job& job, const Searches& searches) const {
    if (!job.attempted) return std::nullopt;
    if (job.subState == SubState::Submitting) {
        const Result<Backend::Jobs>& listed = searches.at(job.account);
        if (!listed.done()) {
            fail(ErrorKind::Unavailable, "cannot tell yet whether the scheduler took the job: {}", listed.reason);
        }
        const auto found = std::ranges::find_if(
            listed.value, [&](const SchedulerJob& each) { return each.isActivity(job.id, job.account); });
        if (found != listed.value.end()) return found->info.jobId;
    }
    // After the search, so that a job which runs and leaves the list meanwhile is not missed.
    return context_.folderOf(job).read().claimant;
}

void Dispatcher::submit(std::vector<Submission> submissions) {
    std::vector<JobChange> intents;
    intents.reserve(submissions.size());
    for (const Submission& each : submissions) intents.push_back({each.launch.id, event::SubmitBegun{}});
    std::vector<JobPtr> begun = context_.jobs.apply(intents);

    // A job may have been held or cancelled since it was picked.
    std::erase_if(begun, [](const JobPtr& job) { return !job || job->subState != SubState::Submitting; });
    std::erase_if(submissions, [&](const Submission& each) {
        return std::ranges::find(begun, each.launch.id, &Job::id) == begun.end();
    });
    if (begun.empty()) return;

    const std::vector<Result<std::string>> results = context_.backend.submit(submissions);
    std::vector<JobChange> changes;
    for (size_t i = 0; i < begun.size(); ++i) {
        const Job& job = *begun[i];
        const Result<std::string>& result = results.at(i);
        if (result.done()) {
            changes.push_back({job.id, event::Submitted{result.value}});
            rests_.erase(job.owner);
        } else if (result.verdict != Verdict::Refused) {
            changes.push_back(deferral(job, result.reason, result.verdict == Verdict::Unknown));
        } else if (context_.folderOf(job).takeClaim()) {  // or else an earlier attempt has landed, and is found next
            changes.push_back({job.id, event::Ended{Outcome::Refused, result.reason}});
        }
    }
    context_.jobs.apply(changes);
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
