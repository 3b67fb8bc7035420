#include "backends/htcondor/job_parser.h"

#include <fmt/core.h>

#include "backends/htcondor/states.h"
#include "model/sweep_id.h"

namespace gridgate::htcondor {
namespace {

// A job that only copies the attribute does not run in that activity's folder. The service checks the owner.
std::string tagOf(const ClassAd& ad) {
    const std::string tag = ad.text("GridgateId");
    const bool genuine =
        madeOf(tag, "_") && ad.text("Iwd").ends_with(JobPaths::of("/", ad.text("Owner"), tag).work().native());
    return genuine ? activityOfTask(tag, std::min<int64_t>(ad.count("ProcId").value_or(0), INT_MAX) + 1) : "";
}

// From "slot1_2@n1,slot3@n2".
Strings machinesOf(std::string_view slots) {
    Strings machines;
    for (const std::string_view slot : split(slots, ",")) {
        const std::string machine(trim(split(slot, "@").back()));
        if (madeOf(machine, "._-") && !isAmong(machine, machines)) machines.push_back(machine);
    }
    return machines;
}

void addRun(const ClassAd& ad, JobInfo& info) {
    info.startTime = ad.time("JobCurrentStartDate");
    if (!info.startTime) return;
    for (const char* attribute : {"RemoteHosts", "RemoteHost", "LastRemoteHost"}) {
        if (info.executionHosts.empty()) info.executionHosts = machinesOf(ad.text(attribute));
    }
    if (ad.count("ResidentSetSize") > 0) info.memUsage = ad.size("ResidentSetSize", kKiB);
    if (const auto user = ad.count("RemoteUserCpu"))
        info.cpuTime = Seconds(*user + ad.count("RemoteSysCpu").value_or(0));
    const Seconds limit(ad.count("AllowedJobDuration").value_or(ad.count("AllowedExecuteDuration").value_or(0)));
    if (info.jobStatus != JobStatus::Done && limit > Seconds(0) && limit <= kLongestDuration) {
        info.estEndTime = *info.startTime + limit;
    }
}

SchedulerJob jobFrom(const ClassAd& ad, const std::string& id, const std::string& usualQueue) {
    SchedulerJob job{.tag = tagOf(ad), .isOutsider = ad.text("GridgateId").empty()};
    JobInfo& info = job.info;
    info.jobId = id;
    info.ownerName = ad.text("Owner");
    info.jobName = ad.text("JobBatchName");
    if (info.jobName.empty()) info.jobName = Path(ad.text("Cmd")).filename();
    info.description = ad.text("JobDescription");
    info.queueName = ad.text("GridgateQueue");
    if (info.queueName.empty()) info.queueName = usualQueue;
    info.submissionTime = ad.time("QDate");
    applyJobState(ad, job);
    // A job that waits again still has the attributes of its last run.
    if (info.jobStatus == JobStatus::Pending) {
        info.estStartTime = ad.time("DeferralTime");
        if (ad.count("RequestCpus") <= INT32_MAX) info.askedCpus = ad.count("RequestCpus");
        info.askedMemory = ad.size("RequestMemory", kMiB);
    } else {
        addRun(ad, info);
    }
    if (job.phase == Phase::Ended) info.endTime = ad.time("EnteredCurrentStatus");
    return job;
}

}  // namespace

std::optional<std::string> parseSubmission(std::string_view text) {
    for (const std::string_view line : split(text, "\n")) {
        const Strings range = words(line);
        if (range.size() == 3 && range[1] == "-" && isJobId(range[0]) && isJobId(range[2])) return range[0];
    }
    return std::nullopt;
}

Parsed<SchedulerJob> parseJobs(std::string_view text, const std::string& usualQueue) {
    const Parsed<ClassAd> ads = ClassAd::parse(text);
    Parsed<SchedulerJob> parsed{.unreadable = ads.unreadable, .saysEmpty = ads.saysEmpty};
    for (const ClassAd& ad : ads.records) {
        const std::optional<int64_t> cluster = ad.count("ClusterId");
        const std::optional<int64_t> process = ad.count("ProcId");
        if (cluster && process) {
            parsed.records.push_back(jobFrom(ad, fmt::format("{}.{}", *cluster, *process), usualQueue));
        } else {
            parsed.unreadable.push_back("a job of " + ad.text("Owner") + " with no id");
        }
    }
    return parsed;
}

}  // namespace gridgate::htcondor
