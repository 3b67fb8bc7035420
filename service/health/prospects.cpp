#include "service/health/prospects.h"

namespace gridgate::health::checks {

std::string queueOf(const JobFacts& facts) {
    if (facts.demand.namesSeveralQueues) return "";
    if (!facts.listed.queueName.empty()) return facts.listed.queueName;
    return facts.demand.namesQueue ? facts.job.queue : "";
}

const QueueInfo* likeliestQueue(const JobFacts& facts, const ClusterView& cluster) {
    const std::vector<QueueInfo>& queues = *cluster.snapshot->queues.value;
    if (!queueOf(facts).empty() || queues.empty()) return cluster.queue(queueOf(facts));
    return &*std::ranges::max_element(queues, {}, [&](const QueueInfo& queue) {
        const Seconds limit = queue.walltime.value_or(kLongestDuration);
        const bool isLongEnough = facts.wallTime <= limit;
        return std::tuple(isLongEnough, isLongEnough && queue.queueEnabled != false, limit.count());
    });
}

Need needOf(const JobFacts& facts, const ClusterView& cluster) {
    const Demand& demand = facts.demand;
    const int64_t parts =
        std::max<int64_t>(cluster.capabilities.spansHosts ? demand.hosts.value_or(demand.cpus) : 1, 1);
    Need need{queueOf(facts), demand.candidates, divideRoundingUp(demand.cpus, parts),
              std::max(demand.memoryPerHost.value_or(Bytes{}), Bytes{demand.memory.value_or(Bytes{}).count / parts})};
    if (demand.gpus) {
        need.gpus = demand.gpus->perHost.value_or(demand.gpus->count / parts);
        need.gpuModel = demand.gpus->model;
    }
    return need;
}

const Outlook& outlookOf(const JobFacts& facts, ClusterView& cluster) {
    return cluster.outlookFor(needOf(facts, cluster));
}

std::string hostsFor(const JobFacts& facts) {
    if (!facts.demand.candidates.empty()) return "its candidate hosts";
    return queueOf(facts).empty() ? "the hosts" : "the hosts of queue " + queueOf(facts);
}

const ReservationInfo* reservationInTheWay(const JobFacts& facts, ClusterView& cluster) {
    constexpr std::array kMayMeanAReservation{Cause::Unstated, Cause::Resources, Cause::HostsUnavailable,
                                              Cause::Maintenance};
    if (!facts.job.reservation.empty() || facts.listed.jobId.empty() ||
        !isAmong(facts.listed.cause, kMayMeanAReservation))
        return nullptr;
    const ReservationInfo* next = cluster.reservationInTheWay(needOf(facts, cluster), facts.demand.cpus);
    if (next == nullptr) return nullptr;
    std::optional<Seconds> limit = facts.wallTime;
    if (const QueueInfo* queue = likeliestQueue(facts, cluster); !limit && queue != nullptr)
        limit = queue->defaultWalltime ? queue->defaultWalltime : queue->walltime;
    return !limit || cluster.now + *limit > next->startTime ? next : nullptr;
}

}  // namespace gridgate::health::checks
