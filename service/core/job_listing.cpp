#include "service/core/job_listing.h"

namespace gridgate {

JobInfo liveInfoOf(const Context& context, const Snapshot& snapshot, const Job& job) {
    JobInfo info = infoOf(job);
    if (info.reason.empty()) info.reason = context.jobs.whyHeldBack(job);
    const auto found = snapshot.jobs.value->ours.find(job.id);
    if (found == snapshot.jobs.value->ours.end()) return info;
    const JobInfo& seen = found->second;
    // A state such as "will never run" ends the activity, yet has a status of its own for as long as it is listed.
    if (job.isEnded() && seen.nativeState == job.nativeState) info.jobStatus = seen.jobStatus;
    if (job.isEnded()) return info;
    info.estStartTime = seen.estStartTime;
    info.estEndTime = seen.estEndTime;
    info.memUsage = seen.memUsage;
    info.cpuTime = seen.cpuTime;
    return info;
}

void forEachJob(const Context& context, const Snapshot& snapshot, const Caller& viewer, const Strings& names,
                const std::function<void(JobInfo)>& visit) {
    std::vector<JobPtr> jobs;
    for (const std::string& name : std::set(names.begin(), names.end()))
        jobs.push_back(context.jobSeenBy(viewer, name));
    const bool byId = !jobs.empty() && !isAmong(nullptr, jobs);
    if (byId) std::ranges::sort(jobs, {}, &Job::sequence);
    if (!byId) jobs = context.jobs.all(viewer);

    for (const JobPtr& job : jobs) visit(liveInfoOf(context, snapshot, *job));
    if (byId) return;
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (viewer.seesOutside(job.info)) visit(job.info);
    }
}

}  // namespace gridgate
