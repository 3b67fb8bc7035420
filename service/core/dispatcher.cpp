#include "service/core/dispatcher.h"

#include "service/core/intake.h"

namespace gridgate {
namespace {

constexpr size_t kBatchSize = 16;
constexpr Milliseconds kFirstRest(1000);
constexpr Milliseconds kLongestRest(30'000);

bool hasMissedItsReservation(const Context& context, const Job& job) {
    if (job.reservation.empty()) return false;
    const std::optional<ReservationInfo> reservation =
        findReservation(*context.board.current(), job.reservation, context.now());
    return reservation && isOver(reservation->state);
}

}  // namespace

void Dispatcher::step() {
    const std::vector<JobPtr> batch = context_.jobs.nextToSubmit(kBatchSize, restingOwners());
    if (batch.empty()) return;

    std::vector<JobChange> settled;
    std::vector<JobPtr> ready;
    std::vector<Submission> submissions;
    Searches searches;
    for (const JobPtr& job : batch) {
        try {
            if (const std::optional<std::string> nativeId = findEarlierAttempt(*job, searches)) {
                settled.push_back({job->id, event::Submitted{*nativeId}});
                continue;
            }
            if (hasMissedItsReservation(context_, *job)) {
                const std::string reason =
                    fmt::format("reservation {} ended before the job could start", job->reservation);
                if (context_.folderOf(*job).takeClaim())
                    settled.push_back({job->id, event::Ended{Outcome::NotRun, reason}});
                continue;
            }
            Submission submission = translateStored(context_, *job);
            context_.folderOf(*job).prepare(submission.script);
            ready.push_back(job);
            submissions.push_back(std::move(submission));
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Unavailable) {
                settled.push_back(deferral(*job, error.what(), job->subState == SubState::Submitting));
            } else {
                settled.push_back({job->id, event::Ended{Outcome::Refused, error.what()}});
            }
        }
    }
    context_.jobs.apply(settled);
    submit(ready, std::move(submissions));
    context_.following.nudge();
    context_.dispatching.nudge();
}

std::optional<std::string> Dispatcher::findEarlierAttempt(const Job& job, Searches& searches) const {
    if (!job.attempted) return std::nullopt;
    if (job.subState == SubState::Submitting) {
        if (!searches.contains(job.account)) searches.emplace(job.account, context_.backend.findTagged(job.account));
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

void Dispatcher::submit(const std::vector<JobPtr>& jobs, std::vector<Submission> submissions) {
    std::vector<JobChange> intents;
    intents.reserve(jobs.size());
    for (const JobPtr& job : jobs) intents.push_back({job->id, event::SubmitBegun{}});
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
