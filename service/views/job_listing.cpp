#include "service/views/job_listing.h"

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

Strings JobLister::membersOf(const Caller& viewer, const Strings& sweeps) const {
    Strings members;
    for (const std::string& id : std::set(sweeps.begin(), sweeps.end())) {
        const JobPtr sweep = jobs_.findFor(viewer, id);
        if (sweep && sweep->isSweep()) std::ranges::move(partsOf(*sweep), std::back_inserter(members));
    }
    return members;
}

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

void JobLister::forEachJob(const Snapshot& snapshot, const Caller& viewer, const InfoFilter& filter,
                           const std::function<void(JobInfo)>& visit) const {
    const Strings names = filter.sweeps.empty() ? filter.names : membersOf(viewer, filter.sweeps);
    std::vector<JobPtr> jobs;
    for (const std::string& name : std::set(names.begin(), names.end())) jobs.push_back(jobs_.findFor(viewer, name));
    const bool byId = (!jobs.empty() || !filter.sweeps.empty()) && !isAmong(nullptr, jobs);
    if (byId) std::ranges::sort(jobs, {}, &Job::sequence);
    if (!byId) jobs = jobs_.all(viewer);

    for (const JobPtr& job : jobs) visit(withListedStatus(liveInfoOf(snapshot, *job), lastSeen(snapshot, *job)));
    if (byId) return;
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (viewer.seesOutside(job.info)) visit(liveInfoOf(snapshot, job));
    }
}

}  // namespace gridgate
