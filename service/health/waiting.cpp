// What a job has only to wait for.
#include "backends/gpus.h"
#include "service/health/checks.h"
#include "service/health/prospects.h"

namespace gridgate::health::checks {
namespace {

// An estimate that has passed is no estimate.
std::string expectedStart(const JobFacts& facts, const ClusterView& cluster) {
    return facts.listed.estStartTime >= cluster.now ? formatTime(*facts.listed.estStartTime) : "";
}

std::string startsWhen(const JobFacts& facts, const ClusterView& cluster, std::string_view event) {
    const std::string time = expectedStart(facts, cluster);
    return fmt::format("Wait: it starts {}{}{}.", event, time.empty() ? "" : ", at about ", time);
}

}  // namespace

MaybeFinding forSubmission(const JobFacts& facts, ClusterView& /*cluster*/) {
    const std::string& reason = facts.reason;
    return Finding{reason.empty() ? "is accepted, and not yet with the scheduler"
                                  : "has not reached the scheduler yet: " + excerpt(reason, 400),
                   "Wait: gridgate submits it as soon as it can."};
}

MaybeFinding forEarlierJobs(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (!facts.job.isBlocked) return std::nullopt;
    return Finding{"is " + facts.reason, "Wait: gridgate submits it then."};
}

MaybeFinding forQuota(const JobFacts& facts, ClusterView& cluster) {
    if (!isAmong(facts.listed.cause, std::array{Cause::Quota, Cause::OwnersShare, Cause::GroupsShare}))
        return std::nullopt;
    return Finding{"would exceed a quota", startsWhen(facts, cluster, "when other jobs under that quota end")};
}

MaybeFinding forReservation(const JobFacts& facts, ClusterView& cluster) {
    const ReservationInfo* reservation =
        facts.job.reservation.empty() ? nullptr : cluster.reservation(facts.job.reservation);
    if (reservation == nullptr || reservation->startTime <= cluster.now) return std::nullopt;
    return Finding{fmt::format("waits for reservation {}, which begins in {}", reservation->reservationName,
                               readable(*reservation->startTime - cluster.now)),
                   fmt::format("Wait: it starts at {}.", formatTime(*reservation->startTime))};
}

MaybeFinding forTime(const JobFacts& facts, ClusterView& cluster) {
    if (const ReservationInfo* next = facts.wallTime ? reservationInTheWay(facts, cluster) : nullptr) {
        const std::string left = readable(next->startTime.value() - cluster.now);
        return Finding{
            fmt::format("asks for {}, and a reservation needs its CPUs in {}", readable(*facts.wallTime), left),
            fmt::format("{} With a time limit of less than {} it could start now.",
                        startsWhen(facts, cluster, "after the reservation"), left)};
    }
    if (facts.listed.cause == Cause::SetTime || facts.listed.cause == Cause::Maintenance)
        return Finding{"may not start before a set time", startsWhen(facts, cluster, "after that")};
    Need need = needOf(facts, cluster);
    if (const QueueInfo* queue = likeliestQueue(facts, cluster)) need.queue = queue->queueName;
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.paused == 0 || outlook.cpusUp >= facts.demand.cpus) return std::nullopt;
    return Finding{
        fmt::format("waits for {} that a calendar or planned maintenance has closed", counted(outlook.paused, "host")),
        startsWhen(facts, cluster, "when that is over")};
}

MaybeFinding forDependency(const JobFacts& facts, ClusterView& cluster) {
    if (facts.listed.cause != Cause::Dependency || facts.job.isHeldOnRequest) return std::nullopt;
    const std::string& dependencies = facts.listed.dependencies;
    return Finding{"depends on other jobs" + (dependencies.empty() ? "" : ": " + dependencies),
                   startsWhen(facts, cluster, "when they allow it")};
}

MaybeFinding forGpus(const JobFacts& facts, ClusterView& cluster) {
    if (!facts.demand.gpus) return std::nullopt;
    const GpuDemand& gpus = *facts.demand.gpus;
    const Need need = needOf(facts, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.gpusUp < gpus.count || outlook.gpusFreeForIt >= gpus.count) return std::nullopt;
    std::string evidence = fmt::format("needs {}; {} have {} free, of {}", countedGpus(gpus.count, gpus.model),
                                       hostsFor(facts), outlook.gpusFree, outlook.gpusUp);
    if (outlook.gpusFree >= gpus.count) evidence += fmt::format(", but it needs {} on one host", need.gpus);
    return Finding{evidence, startsWhen(facts, cluster, "when jobs that have those GPUs end")};
}

MaybeFinding forMemory(const JobFacts& facts, ClusterView& cluster) {
    const Need need = needOf(facts, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.leastShort == nullptr || outlook.cpusFree >= facts.demand.cpus) return std::nullopt;
    const HostInfo& host = *outlook.leastShort;
    if (outlook.shortOfMemory < outlook.up && freeCpusOf(host) < need.cpus) return std::nullopt;

    const std::optional<Bytes> floor = cluster.settings.health.memoryFloor;
    const Bytes left = host.memoryLeft().value();
    std::string evidence =
        fmt::format("waits for memory: other jobs have reserved all but {} on {}", readable(left), host.hostName);
    if (need.memory > left) evidence += ", and it asks for " + readable(need.memory);
    if (need.memory <= left && floor) evidence += ", and the floor is " + readable(*floor);
    std::string advice = startsWhen(facts, cluster, "when one of them ends");
    if (outlook.suspendedJobs > 0) advice += " Suspended jobs keep their memory too; gridgate yield frees it.";
    return Finding{evidence, advice};
}

MaybeFinding forSuspendedJobs(const JobFacts& facts, ClusterView& cluster) {
    const Outlook& outlook = outlookOf(facts, cluster);
    const int64_t cpus = facts.demand.cpus;
    if (!cluster.capabilities.suspendedKeepSlots || outlook.suspendedJobs == 0 || outlook.cpusFree >= cpus)
        return std::nullopt;
    return Finding{fmt::format("needs {} and {} free; slots are kept by {}", counted(cpus, "CPU"),
                               outlook.cpusFree == 1 ? "1 is" : fmt::format("{} are", outlook.cpusFree),
                               counted(outlook.suspendedJobs, "suspended job")),
                   "Wait, or have a suspended job resumed, or made to give up its slots with gridgate yield."};
}

MaybeFinding forPriority(const JobFacts& facts, ClusterView& cluster) {
    if (facts.listed.cause != Cause::Priority) return std::nullopt;
    return Finding{"waits behind jobs that come before it", startsWhen(facts, cluster, "in its turn")};
}

MaybeFinding forSlots(const JobFacts& facts, ClusterView& cluster) {
    const Outlook& outlook = outlookOf(facts, cluster);
    const int64_t cpus = facts.demand.cpus;
    const std::string advice = startsWhen(facts, cluster, "when other jobs end");
    if (outlook.up > 0 && outlook.cpusFree < cpus) {
        return Finding{fmt::format("needs {}; {} have {} free for it, of {}", counted(cpus, "CPU"), hostsFor(facts),
                                   outlook.cpusFree, outlook.allCpus),
                       advice};
    }
    if (facts.listed.cause != Cause::Resources) return std::nullopt;
    return Finding{"waits for resources that other jobs or reservations have", advice};
}

// A reason that gridgate does not know may be one that never passes, so the advice is not to wait.
MaybeFinding forAnything(const JobFacts& facts, ClusterView& cluster) {
    const std::string& reason = facts.listed.reason;
    const std::string time = expectedStart(facts, cluster);
    return Finding{fmt::format("has waited for {}{}", readable(cluster.now - facts.job.lastMove()),
                               reason.empty() ? ", and gridgate cannot tell why"
                                              : "; the scheduler says: " + excerpt(reason, 400)),
                   (time.empty() ? "" : fmt::format("The scheduler expects to start it at about {}. ", time)) +
                       "If this lasts, check that some host has all that it asks for, such as features and licences."};
}

}  // namespace gridgate::health::checks
