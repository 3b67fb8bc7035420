// What keeps a job from starting until someone acts.
#include "backends/gpus.h"
#include "service/health/checks.h"
#include "service/health/prospects.h"

namespace gridgate::health::checks {
namespace {

// A scheduler knows of exceptions to its limits that no listing shows.
bool isExpectedToStart(const JobFacts& facts) {
    const Cause cause = facts.listed.cause;
    if (cause == Cause::TooLong || cause == Cause::TooLarge) return false;  // whatever it estimated earlier
    return facts.listed.estStartTime || cause == Cause::Priority || cause == Cause::Resources;
}

std::string orUse(const std::string& queue) {
    return queue.empty() ? "." : ", or use queue " + queue + ".";
}

Finding askForLess(const JobFacts& facts, ClusterView& cluster, std::string evidence,
                   const std::string& advice = "Ask for less") {
    const Demand& demand = facts.demand;
    Need need = needOf(facts, cluster);
    const auto suits = [&](const QueueInfo& queue) {
        need.queue = queue.queueName;
        const Outlook& there = cluster.outlookFor(need);
        if (demand.gpus && cluster.knowsGpus() && there.gpusUp < demand.gpus->count) return false;
        return there.cpusUp >= demand.cpus && there.up >= demand.hosts.value_or(1) && there.allMemory >= demand.memory;
    };
    return {std::move(evidence), advice + orUse(cluster.otherQueue(queueOf(facts), suits))};
}

// Null if the job asks for no GPUs, or if the list of hosts cannot show that it asks for too many.
const Outlook* gpuOutlookOf(const JobFacts& facts, ClusterView& cluster) {
    if (!facts.demand.gpus || !cluster.knowsGpus() || isExpectedToStart(facts)) return nullptr;
    const Outlook& outlook = outlookOf(facts, cluster);
    return outlook.hosts == 0 ? nullptr : &outlook;
}

}  // namespace

MaybeFinding siteOutage(const JobFacts& facts, ClusterView& /*cluster*/) {
    const Job& job = facts.job;
    if (!facts.cancelFailure.empty()) {
        return Finding{
            "cannot be cancelled yet: " + excerpt(facts.cancelFailure, 600),
            "Tell the administrator if this lasts. gridgate repeats the cancel until the scheduler takes it."};
    }
    if (facts.deferral ? !facts.deferral->isFault : !job.awaitsSite) return std::nullopt;
    const std::string reason =
        job.subState == SubState::Cancelling ? "its cancellation cannot be confirmed" : facts.reason;
    return Finding{"waits for a fault of the site to pass: " + excerpt(reason, 600),
                   "Tell the administrator if this lasts. It goes on by itself afterwards, so do not submit it again."};
}

MaybeFinding reservationEnded(const JobFacts& facts, ClusterView& cluster) {
    const std::string& name = facts.job.reservation;
    const ReservationInfo* reservation = name.empty() ? nullptr : cluster.reservation(name);
    const bool hasEnded = reservation != nullptr && isOver(reservation->state);
    if (!hasEnded && facts.listed.cause != Cause::ReservationGone) return std::nullopt;
    const bool hasExpired = hasEnded && reservation->state == ReservationState::Ended && reservation->endTime;
    return Finding{fmt::format("waits for {}, which {}", name.empty() ? "a reservation" : "reservation " + name,
                               hasExpired ? "ended at " + formatTime(*reservation->endTime) : "no longer exists"),
                   "Cancel it, and submit it again with another reservation or none."};
}

MaybeFinding tooMuchTime(const JobFacts& facts, ClusterView& cluster) {
    const QueueInfo* queue = likeliestQueue(facts, cluster);
    const std::optional<Seconds> asked = facts.wallTime;
    if (isExpectedToStart(facts)) return std::nullopt;
    if (queue == nullptr || !queue->walltime || asked <= queue->walltime) {
        if (facts.listed.cause != Cause::TooLong) return std::nullopt;
        return Finding{"asks for more time than its queue or its account allows", "Ask for less."};
    }
    const auto suits = [&](const QueueInfo& other) { return !other.walltime || other.walltime >= asked; };
    const std::string advice = "Ask for less" + orUse(cluster.otherQueue(queue->queueName, suits));
    const Seconds allowed = *queue->walltime;
    const bool isInMinutes = *asked < std::chrono::hours(5) && asked->count() % 60 == 0 && allowed.count() % 60 == 0;
    return Finding{
        fmt::format("asks for {}; queue {} allows {}",
                    isInMinutes ? counted(asked->count() / 60, "minute") : readable(*asked), queue->queueName,
                    isInMinutes ? std::to_string(allowed.count() / 60) : readable(allowed)),
        advice};
}

MaybeFinding tooManyCpus(const JobFacts& facts, ClusterView& cluster) {
    const Demand& demand = facts.demand;
    const Need need = needOf(facts, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (isExpectedToStart(facts) || outlook.allCpus == 0) return std::nullopt;
    if (need.cpus > outlook.mostCpus) {
        return askForLess(facts, cluster,
                          fmt::format("asks for {} on one host; {} give a job at most {}", counted(need.cpus, "CPU"),
                                      hostsFor(facts), outlook.mostCpus));
    }
    if (demand.hosts > outlook.hosts) {
        return askForLess(
            facts, cluster,
            fmt::format("asks for {} hosts; {} number {}", *demand.hosts, hostsFor(facts), outlook.hosts));
    }
    if (demand.cpus <= outlook.allCpus) return std::nullopt;
    return askForLess(
        facts, cluster,
        fmt::format("asks for {} CPUs; {} have {} in all", demand.cpus, hostsFor(facts), outlook.allCpus));
}

MaybeFinding noSuchGpuModel(const JobFacts& facts, ClusterView& cluster) {
    const Outlook* outlook = gpuOutlookOf(facts, cluster);
    if (outlook == nullptr || outlook->allGpus > 0 || outlook->gpusByModel.empty()) return std::nullopt;
    const GpuDemand& gpus = *facts.demand.gpus;
    return askForLess(facts, cluster,
                      fmt::format("asks for {}; {} have only {}", countedGpus(gpus.count, gpus.model), hostsFor(facts),
                                  listOfModels(outlook->gpusByModel)),
                      "Ask for one of those models or for none");
}

MaybeFinding tooManyGpus(const JobFacts& facts, ClusterView& cluster) {
    const Outlook* outlook = gpuOutlookOf(facts, cluster);
    if (outlook == nullptr) return std::nullopt;
    const GpuDemand& gpus = *facts.demand.gpus;
    const std::string asked = "asks for " + countedGpus(gpus.count, gpus.model);
    if (outlook->gpusByModel.empty())
        return askForLess(facts, cluster, fmt::format("{}; {} have none", asked, hostsFor(facts)), "Ask for no GPUs");
    const std::string models = listOfModels(outlook->gpusByModel);
    if (const int64_t each = needOf(facts, cluster).gpus; each > outlook->mostGpus) {
        return askForLess(facts, cluster,
                          fmt::format("asks for {} on one host; {} give a job at most {}, and in all have {}",
                                      countedGpus(each, gpus.model), hostsFor(facts), outlook->mostGpus, models));
    }
    if (gpus.count <= outlook->allGpus) return std::nullopt;
    return askForLess(facts, cluster, fmt::format("{}; {} have {}", asked, hostsFor(facts), models));
}

MaybeFinding tooMuchMemory(const JobFacts& facts, ClusterView& cluster) {
    const Need need = needOf(facts, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (isExpectedToStart(facts) || outlook.mostMemory == Bytes{}) return std::nullopt;
    if (need.memory > outlook.mostMemory) {
        return askForLess(facts, cluster,
                          fmt::format("asks for {} of memory on one host; {} give a job at most {}",
                                      readable(need.memory), hostsFor(facts), readable(outlook.mostMemory)));
    }
    const std::optional<Bytes> total = facts.demand.memory;
    if (total <= outlook.allMemory) return std::nullopt;
    return askForLess(facts, cluster,
                      fmt::format("asks for {} of memory; {} have {} in all", readable(*total), hostsFor(facts),
                                  readable(outlook.allMemory)));
}

MaybeFinding lacksTimeLimit(const JobFacts& facts, ClusterView& cluster) {
    const bool isKnownToLackOne = !facts.wallTime && (!facts.isOutside() || facts.listed.cause == Cause::Maintenance);
    const ReservationInfo* next = isKnownToLackOne ? reservationInTheWay(facts, cluster) : nullptr;
    if (next == nullptr) return std::nullopt;
    const std::string left = readable(next->startTime.value() - cluster.now);
    return Finding{
        fmt::format(
            "has no time limit of its own, so it might still be running when a reservation needs its CPUs in {}", left),
        fmt::format("Cancel it, and submit it again with a time limit of less than {} (--time).", left)};
}

MaybeFinding unsatisfiable(const JobFacts& facts, ClusterView& cluster) {
    const Finding overQuota{"asks for more than its quota allows, even with no other job running",
                            "Ask for less, or use another queue."};
    const std::string& dependencies = facts.listed.dependencies;
    const QueueInfo* queue = likeliestQueue(facts, cluster);
    switch (facts.listed.cause) {
    case Cause::TooLarge:
        if (queue != nullptr && !facts.isOutside() && queue->leastHosts > facts.demand.hosts.value_or(1)) {
            return Finding{fmt::format("is in queue {}, which takes only jobs of at least {} hosts", queue->queueName,
                                       *queue->leastHosts),
                           "Ask for more hosts, or use another queue."};
        }
        return Finding{"asks for more than its queue or its account allows one job",
                       "Ask for less, or use another queue."};
    case Cause::TooSmall:
        return Finding{"asks for less than its queue or its QOS requires of a job",
                       "Ask for more, or use another queue."};
    case Cause::NotPermitted:
        return Finding{
            "may not run in its queue with its account, group or QOS",
            "Cancel it, and submit it again with another queue or project, or ask the administrator for access."};
    case Cause::BudgetSpent:
        return Finding{"needs more time than is left of its allocation",
                       "Ask for less time, or ask the administrator for a larger allocation."};
    case Cause::DependencyFailed:
        return Finding{"has a dependency that can no longer be met" + (dependencies.empty() ? "" : ": " + dependencies),
                       "Cancel it. Find out what became of the job that it depends on, and submit both again."};
    case Cause::OwnersShare: return cluster.isIdle(facts.job.account) ? MaybeFinding(overQuota) : std::nullopt;
    case Cause::GroupsShare: return cluster.isIdle() ? MaybeFinding(overQuota) : std::nullopt;
    case Cause::Unsatisfiable:
        return Finding{"asks for what the scheduler can never give", "Cancel it, and submit it again without that."};
    default: return std::nullopt;
    }
}

MaybeFinding hostsOffline(const JobFacts& facts, ClusterView& cluster) {
    const Demand& demand = facts.demand;
    const Outlook& outlook = outlookOf(facts, cluster);
    const std::string advice = "Ask the administrator when they will be back; it starts then.";
    if (facts.isOutside() && outlook.offline > 0 && facts.listed.cause == Cause::HostsUnavailable)
        return Finding{"needs hosts that are down or offline", advice};
    const bool hasGpus = !demand.gpus || outlook.allGpus == 0 || outlook.gpusUp >= demand.gpus->count;
    if (outlook.offline == 0 || (hasGpus && outlook.cpusUp >= demand.cpus && outlook.up >= demand.hosts.value_or(1)))
        return std::nullopt;
    const HostInfo& host = *outlook.anOfflineHost;
    return Finding{
        fmt::format("{} of the {} that could take it {} down or offline, and it cannot run on fewer; {} is {}{}{}",
                    outlook.offline, counted(outlook.offline + outlook.up, "host"), outlook.offline == 1 ? "is" : "are",
                    host.hostName, nameOf(host.state), host.reason.empty() ? "" : ": ", excerpt(host.reason, 200)),
        advice};
}

// A queue that takes no new jobs may still start those that it has, and the scheduler then gives another cause.
MaybeFinding queueClosed(const JobFacts& facts, ClusterView& cluster) {
    const QueueInfo* queue = likeliestQueue(facts, cluster);
    const std::string name = queue == nullptr ? queueOf(facts) : queue->queueName;
    const bool seemsClosed = queue != nullptr && queue->queueEnabled == false &&
                             facts.listed.cause == Cause::Unstated && !isExpectedToStart(facts) &&
                             !outlookOf(facts, cluster).hasOneClosedByUs;
    if (!seemsClosed && facts.listed.cause != Cause::QueueClosed) return std::nullopt;
    const auto suits = [&](const QueueInfo& other) { return !other.walltime || other.walltime >= facts.wallTime; };
    return Finding{fmt::format("waits in queue {}, which is closed", name),
                   "Ask the administrator to open it" + orUse(cluster.otherQueue(name, suits))};
}

}  // namespace gridgate::health::checks
