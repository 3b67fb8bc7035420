#include "service/core/batch_maker.h"

#include "backends/translation.h"
#include "model/sweep_id.h"
#include "service/core/array_packer.h"
#include "system/parallel.h"

namespace gridgate {
namespace {

constexpr size_t kFoldersAtOnce = 16;  // each waits for the disk, and those that wait together share a flush

bool hasMissedItsReservation(const Context& context, const Job& job) {
    if (job.reservation.empty()) return false;
    const std::optional<ReservationInfo> reservation =
        findReservation(*context.board.current(), job.reservation, context.now());
    return reservation && isOver(reservation->state);
}

// Under the present settings.
Launch storedLaunch(const Context& context, const Job& job) {
    JobRequest request = context.documents.requestOf(job);
    const KnownHosts hosts = context.knownHosts();
    if (!hosts && context.backend.capabilities().needsHostList && request.resources.namesHostsOrPlatform())
        fail(ErrorKind::Unavailable, "the scheduler has not listed its hosts yet");
    return checkedLaunch({job.id, context.system.as(job.account).account(), {job.folder}, std::move(request), hosts},
                         context.settings, context.backend.capabilities());
}

}  // namespace

BatchMaker::BatchMaker(const Context& context, std::vector<JobPtr> jobs, ArraySizes sizes)
    : context_(context), jobs_(std::move(jobs)), sizes_(std::move(sizes)), left_(jobs_) {
    for (const JobPtr& job : jobs_) {
        if (job->subState != SubState::Submitting || searches_.contains(job->account)) continue;
        const Result<Backend::Jobs> listed = context.backend.findTagged(job->account);
        Search& search = searches_[job->account];
        search.status = Status(listed);
        for (const SchedulerJob& each : listed.value) search.byTag.emplace(each.tag, each);
    }
}

bool BatchMaker::goesInArrays(const Job& job) const {
    return job.isMember() && sizes_.of(sweepOf(job.id)) > 1;
}

Batch BatchMaker::next() {
    Batch batch;
    if (goesInArrays(*left_.front())) {
        takeMembers(batch);
    } else {
        takeSingleJobs(batch);
    }
    std::erase_if(batch.ready, [](const auto& each) { return !each.first; });
    return batch;
}

void BatchMaker::takeSingleJobs(Batch& batch) {
    size_t count = 0;
    while (count < std::min(left_.size(), kBatchSize) && !goesInArrays(*left_[count])) ++count;
    batch.ready.resize(count);
    inParallel(count, kFoldersAtOnce, [&](size_t i) {
        if (std::optional<Launch> launch = launchOf(left_[i], batch)) makeReady(left_[i], std::move(*launch), batch, i);
    });
    left_ = left_.subspan(count);
}

void BatchMaker::takeMembers(Batch& batch) {
    const std::string sweep = sweepOf(left_.front()->id);
    const int64_t largest = sizes_.of(sweep);
    ArrayPacker packer;
    std::unordered_map<std::string, JobPtr> taken;
    while (!isDone() && sweepOf(left_.front()->id) == sweep && !packer.isFull() &&
           taken.size() < kBatchSize * largest) {
        const JobPtr& job = taken[left_.front()->id] = left_.front();
        left_ = left_.subspan(1);
        if (std::optional<Launch> launch = launchOf(job, batch)) packer.add(std::move(*launch));
    }
    std::vector<Launch> launches = std::move(packer).pack(largest);
    batch.ready.resize(launches.size());
    inParallel(launches.size(), kFoldersAtOnce, [&](size_t i) {
        const JobPtr& first = taken.at(activityOfTask(launches[i].id, 1));
        makeReady(first, std::move(launches[i]), batch, i);
    });
}

std::optional<Launch> BatchMaker::launchOf(const JobPtr& job, Batch& batch) {
    try {
        if (const auto nativeId = findEarlierAttempt(*job)) {
            settle(*job, event::Submitted{*nativeId}, batch);
        } else if (!hasMissedItsReservation(context_, *job)) {
            return storedLaunch(context_, *job);
        } else if (context_.folderOf(*job).takeClaim()) {
            const std::string reason = fmt::format("reservation {} ended before the job could start", job->reservation);
            settle(*job, event::Ended{Outcome::NotRun, reason}, batch);
        }
    } catch (const Error& error) {
        setAside(job, error, batch);
    }
    return std::nullopt;
}

void BatchMaker::makeReady(const JobPtr& job, Launch launch, Batch& batch, size_t place) {
    Strings members;
    for (const Launch& task : launch.tasks) members.push_back(task.id);
    try {
        Submission submission = submissionOf(std::move(launch), context_.backend.translator());
        JobFolder(context_.system.as(job->account), submission.launch.paths).prepare(submission.script);
        batch.ready[place] = {job, std::move(submission)};
    } catch (const Error& error) {
        if (members.empty()) setAside(job, error, batch);
        for (const std::string& id : members) {
            if (const JobPtr member = context_.jobs.find(id)) setAside(member, error, batch);
        }
    }
}

void BatchMaker::setAside(const JobPtr& job, const Error& error, Batch& batch) {
    if (error.kind() != ErrorKind::Unavailable)
        return settle(*job, event::Ended{Outcome::Refused, error.what()}, batch);
    const std::lock_guard lock(batchMutex_);
    batch.delayed.push_back({job, error.what()});
}

void BatchMaker::settle(const Job& job, JobEvent event, Batch& batch) {
    const std::lock_guard lock(batchMutex_);
    batch.settled.push_back({job.id, std::move(event)});
}

std::optional<std::string> BatchMaker::findEarlierAttempt(const Job& job) const {
    if (!job.attempted) return std::nullopt;
    if (job.subState == SubState::Submitting) {
        const Search& search = searches_.at(job.account);
        if (!search.status.done()) {
            fail(ErrorKind::Unavailable, "cannot tell yet whether the scheduler took the job: {}",
                 search.status.reason);
        }
        for (auto [at, end] = search.byTag.equal_range(job.id); at != end; ++at) {
            if (at->second.isActivity(job.id, job.account)) return at->second.info.jobId;
        }
    }
    // After the search, so that a job which runs and leaves the list meanwhile is not missed.
    return context_.folderOf(job).read().claimant;
}

}  // namespace gridgate
