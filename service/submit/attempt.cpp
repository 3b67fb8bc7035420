#include "service/submit/attempt.h"

#include "backends/site_rules.h"
#include "backends/translation.h"
#include "service/delegation/delegations.h"
#include "service/folders/unstarted.h"
#include "service/submit/array_packer.h"

namespace gridgate {
namespace {

// The job was translated when it was accepted, so a failure now comes from the site's settings or its hosts.
Status changedSite(const std::exception& error) {
    return {Verdict::TryAgain, fmt::format("it cannot be translated as the site is now: {}", error.what()), Scope::Job};
}

Status undecided(Status search) {
    const std::string preface = "cannot tell yet whether the scheduler took the job: ";
    search.cause = search.generalReason();
    search.reason = preface + search.reason;
    search.verdict = Verdict::TryAgain;
    return search;
}

}  // namespace

void Preparer::endJobs(Attempt& attempt, const event::Ended& end) const {
    for (const JobPtr& job : attempt.jobs) attempt.changes.push_back({job->id, endUnstarted(folders_, *job, end)});
}

// Runs `work`, and decides whose fault it is if a folder fails.
void Preparer::withFolders(Attempt& attempt, const std::function<void()>& work) const {
    try {
        work();
    } catch (const Error& error) {
        attempt.submission.reset();
        const Status blame = folders_.blame(*attempt.jobs.front(), error);
        if (blame.verdict != Verdict::Refused) {
            attempt.failure = blame;
            return;
        }
        try {
            endJobs(attempt, {Outcome::Refused, blame.reason});
        } catch (const Error& again) {
            attempt.failure = {Verdict::TryAgain, again.what(), Scope::Job};
        }
    }
}

bool Preparer::hasMissedItsReservation(const Job& job) const {
    if (job.reservation.empty()) return false;
    const std::optional<ReservationInfo> reservation =
        findReservation(*cluster_.snapshot(), job.reservation, clock_.time());
    return reservation && isOver(reservation->state);
}

// True if the job is not to be submitted now: it is in a back-off, an earlier attempt has reached the scheduler after
// all, or its reservation is over.
bool Preparer::resolveWithoutSubmitting(Attempt& attempt, TagSearch& search) const {
    const Job& job = *attempt.jobs.front();
    const Seconds waited = clock_.time() - job.lastMove();
    if (job.failedLaunches > 0 && waited >= Seconds(0) && waited < delayAfterFailedLaunch(job.failedLaunches)) {
        attempt.failure = {Verdict::TryAgain, job.reason, Scope::Job};
        return true;
    }
    if (job.subState == SubState::Submitting) {
        const Result<std::string> found = search.find(job);
        if (!found.done()) attempt.failure = undecided(found);
        if (!found.value.empty()) attempt.record(event::Submitted{found.value});
        if (!found.done() || !found.value.empty()) return true;
    }
    withFolders(attempt, [&] {
        // After the search, so that a job which runs and leaves the list meanwhile is not missed.
        const WrapperRecord record = job.copies > 0 ? folders_.of(job).read() : WrapperRecord{};
        if (record.claimant) return attempt.record(event::Submitted{*record.claimant});
        if (!hasMissedItsReservation(job)) return;
        endJobs(attempt,
                {Outcome::NotRun, fmt::format("reservation {} ended before the job could start", job.reservation)});
    });
    return attempt.failure || !attempt.changes.empty();
}

// Translates the job under the present settings, which may differ from those at its acceptance.
Result<Launch> Preparer::launchOf(const Job& job) const {
    Account account;
    try {
        account = folders_.as(job.account).account();
    } catch (const Error& error) {
        folders_.suspect(job.account);
        return Status{Verdict::TryAgain, error.what(), Scope::Account};
    }
    try {
        Launch launch = cluster_.launchFor(job.id, account, job.vo(), {job.folder}, documents_.requestOf(job));
        launch.delegation = Delegator::of(job).folderIn(settings_.jobsDir);
        Resources& resources = launch.request.resources;
        if (!launch.hosts && cluster_.capabilities().needsHostList && resources.namesHostsOrPlatform())
            return Status{Verdict::TryAgain, "the scheduler has not listed its hosts yet", Scope::Job};
        const bool needsDefaultQueue = !settings_.queueDefaults.empty() && defaultQueue(settings_).empty();
        if (needsDefaultQueue && launch.request.queue.empty() && !cluster_.snapshot()->queues.begun)
            return Status{Verdict::TryAgain, "the scheduler has not listed its queues yet", Scope::Job};
        // Without the hosts, what was decided at the job's acceptance stands.
        if (!launch.hosts && job.demand && !job.demand->hosts) resources.prefersOneHost = false;
        return checkedLaunch(std::move(launch), settings_, cluster_.capabilities());
    } catch (const Error& error) {
        return changedSite(error);
    }
}

void Preparer::makeReady(Attempt& attempt, Launch launch) const {
    const std::shared_ptr<const void> arrayInUse = launch.isMerged() ? arrays_.add(launch) : nullptr;
    try {
        attempt.submission = submissionOf(std::move(launch), cluster_.backend().translator());
    } catch (const Error& error) {
        attempt.failure = changedSite(error);
        return;
    }
    const Job& job = *attempt.jobs.front();
    withFolders(attempt, [&] {
        const JobFolder folder(folders_.as(job.account), attempt.submission->launch.paths);
        const Submission& submission = *attempt.submission;
        folders_.writeFor(
            job, [&] { folder.prepare(submission.script, settings_.scriptAsFile ? submission.description : ""); });
        if (!folder.read().hasScript)
            fail(ErrorKind::Unavailable, "the share came and went while its script was written");
    });
}

// Whether the scheduler objects to something that the site's settings have put into the job.
bool Preparer::objectsToSettings(const Job& job, const Launch& launch, const std::string& refusal) const {
    const Reading<std::vector<QueueInfo>> queues = cluster_.snapshot()->queues;
    const std::string queue = firstQueueIn(launch.request.queue);
    const bool hasSitesQueue = !queue.empty() && documents_.requestOf(job).queue.empty();
    if (hasSitesQueue && !queues.value->empty() && std::ranges::count(*queues.value, queue, &QueueInfo::queueName) == 0)
        return true;
    if (job.demand && job.demand->category != 0 && job.demand->category != categoryHashOf(launch)) return true;
    return std::ranges::any_of(launch.nativeOptions, [&](const NativeOption& option) {
        return option.isTheSites() && contains(refusal, option.text);
    });
}

Result<std::string> TagSearch::find(const Job& job) {
    const Lock lock(mutex_);
    if (!status_) {
        const Result<Backend::Jobs> listed = backend_.findTagged(account_);
        for (const SchedulerJob& each : listed.value) {
            if (each.isActivity(each.tag, account_) && (each.phase != Phase::Ended || !nativeIds_.contains(each.tag)))
                nativeIds_[each.tag] = each.info.jobId;
        }
        status_ = Status(listed);
    }
    if (!status_->done()) return *status_;
    return nativeIds_.contains(job.id) ? nativeIds_.at(job.id) : std::string();
}

std::vector<Attempt> Preparer::prepare(const Pick& pick, int64_t largest, TagSearch& search) const {
    std::vector<Attempt> attempts;
    Attempt untried{.isProbe = pick.isProbe};
    ArrayPacker packer(cluster_.capabilities());
    std::unordered_map<std::string, JobPtr> packed;
    // A failure of the account or the scheduler would only be repeated for the other jobs.
    const auto isStopped = [&] {
        return !attempts.empty() && attempts.back().failure && attempts.back().failure->scope != Scope::Job;
    };

    for (const JobPtr& job : pick.jobs) {
        if (isStopped() || packer.isFull()) {
            untried.jobs.push_back(job);
            continue;
        }
        Attempt alone{{job}, pick.isProbe};
        if (!resolveWithoutSubmitting(alone, search)) {
            Result<Launch> launch = launchOf(*job);
            if (launch.done()) {
                packed[job->id] = job;
                packer.add(std::move(launch.value));
                continue;
            }
            alone.failure = Status(launch);
        }
        attempts.push_back(std::move(alone));
    }

    constexpr size_t kMostSubmissions = 64;
    std::vector<Launch> launches = std::move(packer).pack(largest);
    for (size_t i = 0; i < launches.size(); ++i) {
        Attempt attempt{.isProbe = pick.isProbe};
        for (const Launch& task : launches[i].tasks) attempt.jobs.push_back(packed.at(task.id));
        if (attempt.jobs.empty()) attempt.jobs = {packed.at(launches[i].id)};
        if (isStopped() || i >= kMostSubmissions) {
            std::ranges::move(attempt.jobs, std::back_inserter(untried.jobs));
            continue;
        }
        makeReady(attempt, std::move(launches[i]));
        attempts.push_back(std::move(attempt));
    }
    if (!untried.jobs.empty()) attempts.push_back(std::move(untried));
    return attempts;
}

// A submit command also refuses when the scheduler or the share has failed under it, in words that nobody has listed.
void Preparer::confirmRefusal(Attempt& attempt, const std::string& refusal, TagSearch& search) const {
    const Job& job = *attempt.jobs.front();
    const Launch launch = std::move(attempt.submission.value().launch);
    attempt.submission.reset();

    const Result<std::string> found = search.find(job);
    if (!found.done()) {
        attempt.failure = {Verdict::Unknown, refusal, found.scope, false, found.generalReason()};
        return;
    }
    if (!found.value.empty()) return attempt.record(event::Submitted{found.value});
    withFolders(attempt, [&] {
        folders_.checkAccount(job);
        if (!objectsToSettings(job, launch, refusal)) return endJobs(attempt, {Outcome::Refused, refusal});
        attempt.failure = {Verdict::TryAgain, "the scheduler refuses what the site's settings add to it: " + refusal,
                           Scope::Job};
    });
    if (attempt.failure) attempt.record(event::SubmitFailed{});
}

}  // namespace gridgate
