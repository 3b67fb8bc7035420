#include "service/records/job.h"

namespace gridgate {
namespace {

std::optional<Seconds> cpuTimeLimitOf(const JobRequest& request) {
    std::set<Seconds> limits;
    for (const auto& limit : {request.resources.cpuTime, request.resources.cpuTimePerHost}) {
        if (limit) limits.insert(*limit);
    }
    if (const auto posix = request.program.limits.find(Feature::CPUTimeLimit); posix != request.program.limits.end())
        limits.emplace(posix->second);
    return limits.empty() ? std::nullopt : std::optional(*limits.begin());
}

}  // namespace

MemberNumbers numbersOf(const Job& sweep) {
    if (!sweep.ties || sweep.ties->numbers.empty()) return MemberNumbers::upTo(sweep.size);
    return MemberNumbers::parse(sweep.ties->numbers).value();
}

Strings partsOf(const Job& job) {
    if (!job.isSweep()) return {job.id};
    Strings ids;
    for (const int64_t number : numbersOf(job).all()) ids.push_back(MemberId{job.id, number}.text());
    return ids;
}

std::string groupOf(const Job& job) {
    return job.isSweep() ? job.id : job.sweepId();
}

// A job that waits out a fault goes alone, since the fault may be its own.
size_t shapeOf(const Job& job) {
    if (job.isMember() || job.awaitsSite || !job.demand || job.demand->hasOwnOptions) return 0;
    const Demand& demand = *job.demand;
    size_t hash = 0;
    const auto mix = [&]<class T>(const T& value) { hash = hash * 1'000'003 + std::hash<T>()(value); };
    for (const int64_t number : {demand.cpus, demand.hosts.value_or(0), demand.totalMemory().value_or(Bytes{}).count,
                                 demand.wallTime.value_or(Seconds(0)).count(), demand.gpus ? demand.gpus->count : 0})
        mix(number);
    for (const std::string& host : demand.candidates) mix(host);
    mix(job.project);
    mix(job.reservation);
    return hash | 1U;
}

bool isCopiedFromUpload(const Job& job, const StagedFile& staged) {
    return staged.isUploaded && (job.isMember() || !job.rerunOf().empty());
}

bool needsStagingIn(const Job& job, const StagedFile& staged) {
    return staged.source || staged.earlier || staged.unpacks || isCopiedFromUpload(job, staged);
}

Demand demandOf(const JobRequest& request) {
    const Resources& resources = request.resources;
    const auto least = [](const std::optional<MinimumSize>& size) {
        return size ? std::optional(size->least()) : std::nullopt;
    };
    BoxedOptional<GpuDemand> gpus;
    if (resources.wantsGpus())
        gpus = GpuDemand{resources.gpus.value_or(resources.gpusPerHost.value_or(1)), resources.gpusPerHost,
                         resources.gpuModel};
    std::string command = request.program.executable.text + request.program.script;
    for (const Word& argument : request.program.arguments) command.append(" ").append(argument.text);
    return {.cpus = resources.totalCpus(),
            .hosts = resources.hostCount(),
            .memory = least(resources.memory),
            .memoryPerHost = least(resources.memoryPerHost),
            .cpuTime = cpuTimeLimitOf(request),
            .wallTime = request.wallTime,
            .gpus = gpus,
            .candidates = {resources.candidateHosts.begin(), resources.candidateHosts.end()},
            .namesQueue = !request.queue.empty(),
            .namesSeveralQueues = contains(request.queue, ","),
            .rerunnable = request.rerunnable,
            .hasOwnOptions = !request.nativeSpecification.empty(),
            .program = static_cast<uint32_t>(std::hash<std::string>()(command))};
}

uint32_t categoryHashOf(const Launch& launch) {
    std::string options;
    for (const NativeOption& option : launch.nativeOptions) {
        if (option.isTheSites()) options += option.text + "\n";
    }
    return options.empty() ? 0 : static_cast<uint32_t>(std::hash<std::string>()(options)) | 1U;
}

ActivityState activityStateOf(const Job& job) {
    if (!job.isEnded()) return job.hasRun ? ActivityState::Running : ActivityState::Pending;
    if (job.outcome == Outcome::Succeeded) return ActivityState::Finished;
    return job.outcome == Outcome::Cancelled ? ActivityState::Cancelled : ActivityState::Failed;
}

JobInfo infoOf(const Job& job) {
    JobInfo info;
    info.jobId = job.nativeId;
    info.jobName = job.name;
    info.ownerName = job.account;
    info.jobStatus = job.status;
    info.queueName = job.queue;
    info.reservationId = job.reservation;
    info.description = job.description;
    info.submissionTime = job.accepted;
    info.startTime = job.started;
    info.endTime = job.ended;
    info.executionHosts = job.hosts;
    info.cpuTime = job.cpuTime;
    info.activityId = job.id;
    info.activityState = activityStateOf(job);
    info.subState = job.subState;
    // Sending its outputs may yet fail, so until then it has no outcome and is not done.
    if (job.isEnded()) info.outcome = job.outcome;
    if (job.subState == SubState::StagingOut) info.jobStatus = job.hasRun ? JobStatus::Running : JobStatus::Pending;
    info.exitCode = job.exitCode;
    info.signal = job.signal;
    info.nativeState = job.nativeState;
    info.reason = job.staging && !job.staging->note.empty() ? job.staging->note : job.reason;
    if (job.diagnosis) info.diagnosis = nameOf(*job.diagnosis);
    info.project = job.project;
    info.labels = job.labels;
    info.identity = job.owner;
    info.vo = job.vo();
    if (job.isDeleting) info.isDeleting = true;
    if (job.isSweep()) info.memberCount = job.size;
    if (job.ties) {
        info.after = job.ties->after;
        info.afterAny = job.ties->afterAny;
        info.rerunOf = job.ties->rerunOf;
    }
    if (!job.demand) return info;
    info.requestedCpus = job.demand->cpus;
    info.requestedHosts = job.demand->hosts;
    info.requestedMemory = job.demand->totalMemory();
    info.requestedWallTime = job.demand->wallTime;
    if (job.demand->gpus) {
        info.requestedGpus = job.demand->gpus->count;
        info.requestedGpuModel = job.demand->gpus->model;
    }
    return info;
}

std::string summaryOf(const Job& job) {
    std::string text = nameOf(job.subState);
    if (job.subState == SubState::Accepted)
        text += " for " + job.owner + (job.vo().empty() ? "" : " of the VO " + job.vo());
    if (!job.since && !job.rerunOf().empty()) text += ", as a rerun of " + job.rerunOf();
    if (job.isBlocked) text += ", behind other jobs";
    if (job.outcome) text += ", " + nameOf(*job.outcome);
    if (job.exitCode) text += fmt::format(", exit code {}", *job.exitCode);
    if (!job.nativeId.empty()) text += fmt::format(" (job {})", job.nativeId);
    if (const std::string reason = infoOf(job).reason; !reason.empty()) text += ": " + excerpt(reason, 400);
    return text;
}

JobUsage usageOf(const Job& job) {
    const Demand& demand = job.demand.value();
    JobUsage usage;
    usage.activityId = job.id;
    usage.jobId = job.nativeId;
    usage.jobName = excerpt(job.name, 255);
    usage.identity = job.owner;
    usage.ownerName = job.account;
    usage.vo = job.vo();
    if (job.membership) usage.fqan = job.membership->fqan;
    usage.project = excerpt(job.project, 255);
    usage.queueName = job.queue;
    usage.outcome = job.outcome.value();
    usage.exitCode = job.exitCode;
    usage.submissionTime = job.accepted;
    usage.startTime = job.started;
    usage.endTime = job.ended.value();
    // A job that ends while it is requeued has the start of a run that is counted already.
    usage.wallTime = job.earlierRuns.value_or(Seconds(0));
    if (job.started && job.started >= job.leftHosts) {
        const bool mayBeNoticedLate = job.outcome == Outcome::Lost || job.outcome == Outcome::NodeFailed;
        const Seconds most = mayBeNoticedLate ? job.wallTime.value_or(kLongestDuration) : kLongestDuration;
        usage.wallTime += std::clamp(usage.endTime - *job.started, Seconds(0), most);
    }
    usage.cpuCount = demand.cpus;
    usage.allocatedCpuTime = usage.wallTime * demand.cpus;
    usage.cpuTime = job.cpuTime;
    usage.requestedMemory = demand.totalMemory();
    usage.executionHosts = job.hosts;
    if (demand.gpus) {
        // Where the scheduler chose the number of hosts, only the hosts that the job got tell its total.
        usage.gpuCount = std::max(demand.gpus->count, demand.gpus->perHost.value_or(0) * std::ssize(job.hosts));
        usage.gpuModel = excerpt(demand.gpus->model, 255);
    }
    return usage;
}

}  // namespace gridgate
