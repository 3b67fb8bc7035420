// Why a job has not started.
#include "service/health/checks.h"

namespace gridgate::health::checks {
namespace {

// A job that names no queue may be taken by any, until the scheduler says which.
std::string queueOf(const JobFacts& facts) {
    if (!facts.listed.queueName.empty()) return facts.listed.queueName;
    return facts.demand.namesQueue ? facts.job.queue : "";
}

// Where the scheduler may spread the job as it likes, that is one CPU and its share of the memory.
Need needOf(const JobFacts& facts, const ClusterView& cluster) {
    const Demand& demand = facts.demand;
    const int64_t parts =
        std::max<int64_t>(cluster.capabilities.spansHosts ? demand.hosts.value_or(demand.cpus) : 1, 1);
    return {queueOf(facts), demand.candidates, divideRoundingUp(demand.cpus, parts),
            std::max(demand.memoryPerHost.value_or(Bytes{}), Bytes{demand.memory.value_or(Bytes{}).count / parts})};
}

const Outlook& outlookOf(const JobFacts& facts, ClusterView& cluster) {
    return cluster.outlookFor(needOf(facts, cluster));
}

// A scheduler knows of exceptions to its limits that no listing shows.
bool isExpectedToStart(const JobFacts& facts) {
    const Cause cause = facts.listed.cause;
    return facts.listed.estStartTime || cause == Cause::Priority || cause == Cause::Resources;
}

std::string hostsFor(const JobFacts& facts) {
    if (!facts.demand.candidates.empty()) return "its candidate hosts";
    return queueOf(facts).empty() ? "the hosts" : "the hosts of queue " + queueOf(facts);
}

std::string orUse(const std::string& queue) {
    return queue.empty() ? "." : ", or use queue " + queue + ".";
}

Finding askForLess(const JobFacts& facts, ClusterView& cluster, std::string evidence) {
    const Demand& demand = facts.demand;
    Need need = needOf(facts, cluster);
    const auto suits = [&](const QueueInfo& queue) {
        need.queue = queue.queueName;
        const Outlook& there = cluster.outlookFor(need);
        return there.cpusUp >= demand.cpus && there.up >= demand.hosts.value_or(1) && there.allMemory >= demand.memory;
    };
    return {std::move(evidence), "Ask for less" + orUse(cluster.otherQueue(queueOf(facts), suits))};
}

// Its own; or of all that it may go to, the one that suits it best.
const QueueInfo* likeliestQueue(const JobFacts& facts, const ClusterView& cluster) {
    const std::vector<QueueInfo>& queues = *cluster.snapshot->queues.value;
    if (!queueOf(facts).empty() || queues.empty()) return cluster.queue(queueOf(facts));
    return &*std::ranges::max_element(queues, {}, [&](const QueueInfo& queue) {
        const Seconds limit = queue.walltime.value_or(kLongestDuration);
        const bool isLongEnough = facts.wallTime <= limit;
        return std::tuple(isLongEnough, isLongEnough && queue.queueEnabled != false, limit.count());
    });
}

std::string startsWhen(const JobFacts& facts, std::string_view event) {
    return fmt::format("Wait: it starts {}{}.", event,
                       facts.listed.estStartTime ? ", at about " + formatTime(*facts.listed.estStartTime) : "");
}

}  // namespace

MaybeFinding siteOutage(const JobFacts& facts, ClusterView& /*cluster*/) {
    const Job& job = facts.job;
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

MaybeFinding unsatisfiable(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.listed.cause == Cause::TooLarge)
        return Finding{"asks for more than its queue or its account allows one job",
                       "Ask for less, or use another queue."};
    if (facts.listed.cause != Cause::Unsatisfiable) return std::nullopt;
    return Finding{"asks for what the scheduler can never give", "Cancel it, and submit it again without that."};
}

MaybeFinding hostsOffline(const JobFacts& facts, ClusterView& cluster) {
    const Demand& demand = facts.demand;
    const Outlook& outlook = outlookOf(facts, cluster);
    const std::string advice = "Ask the administrator when they will be back; it starts then.";
    if (facts.isOutside() && outlook.offline > 0 && facts.listed.cause == Cause::HostsUnavailable)
        return Finding{"needs hosts that are down or offline", advice};
    if (outlook.offline == 0 || (outlook.cpusUp >= demand.cpus && outlook.up >= demand.hosts.value_or(1)))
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

MaybeFinding forSubmission(const JobFacts& facts, ClusterView& /*cluster*/) {
    const std::string& reason = facts.reason;
    return Finding{reason.empty() ? "is accepted, and not yet with the scheduler"
                                  : "has not reached the scheduler yet: " + excerpt(reason, 400),
                   "Wait: gridgate submits it as soon as it can."};
}

MaybeFinding forQuota(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.listed.cause != Cause::Quota) return std::nullopt;
    return Finding{"would exceed a quota", startsWhen(facts, "when other jobs under that quota end")};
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
    if (facts.listed.cause == Cause::SetTime)
        return Finding{"may not start before a set time", startsWhen(facts, "after that")};
    Need need = needOf(facts, cluster);
    if (const QueueInfo* queue = likeliestQueue(facts, cluster)) need.queue = queue->queueName;
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.paused == 0 || outlook.cpusUp >= facts.demand.cpus) return std::nullopt;
    return Finding{
        fmt::format("waits for {} that a calendar or planned maintenance has closed", counted(outlook.paused, "host")),
        startsWhen(facts, "when that is over")};
}

MaybeFinding forDependency(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.listed.cause != Cause::Dependency || facts.job.isHeldOnRequest) return std::nullopt;
    return Finding{"depends on other jobs", startsWhen(facts, "when they allow it")};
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
    std::string advice = startsWhen(facts, "when one of them ends");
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

MaybeFinding forPriority(const JobFacts& facts, ClusterView& /*cluster*/) {
    if (facts.listed.cause != Cause::Priority) return std::nullopt;
    return Finding{"waits behind jobs that come before it", startsWhen(facts, "in its turn")};
}

MaybeFinding forSlots(const JobFacts& facts, ClusterView& cluster) {
    const Outlook& outlook = outlookOf(facts, cluster);
    const int64_t cpus = facts.demand.cpus;
    const std::string advice = startsWhen(facts, "when other jobs end");
    if (outlook.up > 0 && outlook.cpusFree < cpus) {
        return Finding{fmt::format("needs {}; {} have {} free for it, of {}", counted(cpus, "CPU"), hostsFor(facts),
                                   outlook.cpusFree, outlook.allCpus),
                       advice};
    }
    if (facts.listed.cause != Cause::Resources) return std::nullopt;
    return Finding{"waits for resources that other jobs or reservations have", advice};
}

MaybeFinding forAnything(const JobFacts& facts, ClusterView& cluster) {
    const std::string& reason = facts.listed.reason;
    return Finding{
        fmt::format(
            "has waited for {}{}", readable(cluster.now - facts.job.lastMove()),
            reason.empty() ? ", and gridgate cannot tell why" : "; the scheduler says: " + excerpt(reason, 400)),
        facts.listed.estStartTime
            ? startsWhen(facts, "in its turn")
            : "If this lasts, check that some host has all that it asks for, such as features and licences."};
}

}  // namespace gridgate::health::checks
