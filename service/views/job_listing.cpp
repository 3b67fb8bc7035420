#include "service/views/job_listing.h"

#include "service/jobs/job_walk.h"

namespace gridgate {

namespace {

const JobInfo* lastSeen(const Snapshot& snapshot, const Job& job) {
    const auto found = snapshot.jobs.value->ours.find(job.id);
    return found == snapshot.jobs.value->ours.end() ? nullptr : &found->second;
}

// A state such as "will never run" ends the activity, yet has a status of its own for as long as it is listed.
JobInfo withListedStatus(JobInfo info, const JobInfo* seen) {
    if (seen != nullptr && info.subState == SubState::Ended && seen->nativeState == info.nativeState)
        info.jobStatus = seen->jobStatus;
    return info;
}

// The last examination may have seen the job in another state.
std::string latestDiagnosis(const Snapshot& snapshot, const std::string& key, Examined state) {
    const auto found = snapshot.diagnoses->find(key);
    return found == snapshot.diagnoses->end() || found->second.second != state ? "" : nameOf(found->second.first);
}

}  // namespace

std::optional<Deferrals::Cause> JobLister::deferralOf(const Job& job) const {
    return job.awaitsSubmission() ? deferrals_.causeFor(job) : std::nullopt;
}

JobInfo JobLister::currentInfoOf(const Job& job) const {
    JobInfo info = infoOf(job);
    if (job.isBlocked && info.reason.empty()) info.reason = jobs_.whyHeldBack(job).value();
    if (!job.awaitsSubmission() || job.isSweep()) return info;
    const std::optional<Deferrals::Cause> cause = deferralOf(job);
    if (cause && !contains(info.reason, cause->text)) info.reason = cause->text;
    if (info.reason.empty()) info.reason = jobs_.whyHeldBack(job).value_or("");
    return info;
}

JobInfo JobLister::liveInfoOf(const Snapshot& snapshot, const Job& job) const {
    JobInfo info = currentInfoOf(job);
    // A member's files are kept for as long as its sweep is.
    if (const JobPtr sweep = job.isMember() && job.isEnded() ? jobs_.find(job.sweepId()) : nullptr;
        const std::optional<Time> finished = (sweep ? *sweep : job).finished())
        info.expiryTime = *finished + std::chrono::floor<Seconds>(settings_.retention);
    const JobInfo* seen = lastSeen(snapshot, job);
    if (seen == nullptr || job.isPastScheduler()) return info;

    if (!job.diagnosis)
        info.diagnosis = latestDiagnosis(snapshot, job.id, {job.status, job.subState == SubState::Held});
    info.estStartTime = seen->estStartTime;
    info.estEndTime = seen->estEndTime;
    info.memUsage = seen->memUsage;
    info.cpuTime = seen->cpuTime;
    return info;
}

JobInfo JobLister::liveInfoOf(const Snapshot& snapshot, const OutsideJob& job) {
    JobInfo info = job.info;
    info.diagnosis = latestDiagnosis(snapshot, outsideKey(info.jobId), {info.jobStatus, job.phase == Phase::Held});
    return info;
}

// Activities that are all named by their ids need no search.
JobSource JobLister::jobsFor(std::shared_ptr<const Snapshot> snapshot, const Caller& viewer,
                             const InfoFilter& filter) const {
    const auto infoFor = [this, snapshot](const Job& job) {
        return withListedStatus(liveInfoOf(*snapshot, job), lastSeen(*snapshot, job));
    };
    std::vector<JobPtr> named;
    for (const std::string& name : std::set(filter.names.begin(), filter.names.end()))
        named.push_back(jobs_.isCutOff() ? jobs_.findInMemory(name) : jobs_.find(name));
    const auto isHidden = [&](const JobPtr& job) { return !job || !viewer.sees(*job); };
    if (!named.empty() && std::ranges::none_of(named, isHidden)) {
        std::ranges::sort(named, {}, &Job::sequence);
        return [=, next = size_t{0}]() mutable {
            return next < named.size() ? std::optional(infoFor(*named[next++])) : std::nullopt;
        };
    }
    // A job that is asked for must never seem to be gone only because it is not in memory.
    const bool asksForSome = !named.empty() || !filter.prefixes.empty() || !filter.sweeps.empty();
    JobWalk walk =
        jobs_.isCutOff() ? JobWalk::inMemory(jobs_, viewer, asksForSome) : JobWalk(jobs_, searchFor(filter, viewer));
    return [=, snapshot = std::move(snapshot), walk = std::move(walk),
            next = size_t{0}]() mutable -> std::optional<JobInfo> {
        if (const JobPtr job = walk.next()) return infoFor(*job);
        const std::vector<OutsideJob>& others = snapshot->jobs.value->others;
        while (next < others.size()) {
            if (const OutsideJob& job = others[next++]; viewer.seesOutside(job.info)) return liveInfoOf(*snapshot, job);
        }
        return std::nullopt;
    };
}

void JobLister::forEachUnfinished(const Snapshot& snapshot,
                                  const std::function<void(const JobInfo&, int64_t)>& visit) const {
    for (const auto& [job, count] : jobs_.unfinished()) visit(liveInfoOf(snapshot, *job), count);
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (!job.info.hasLeftQueue()) visit(liveInfoOf(snapshot, job), 1);
    }
}

}  // namespace gridgate
