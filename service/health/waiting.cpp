// Why a job has not started.
#include "service/core/job_listing.h"
#include "service/health/evidence.h"

namespace gridgate::health::evidence {
namespace {

// A job that names no queue may be taken by any, until the scheduler says which.
std::string queueOf(const Patient& patient) {
    if (!patient.listed.queueName.empty()) return patient.listed.queueName;
    return patient.demand.namesQueue ? patient.job.queue : "";
}

// Where the scheduler may spread the job as it likes, that is one CPU and its share of the memory.
Need needOf(const Patient& patient, const ClusterView& cluster) {
    const Demand& demand = patient.demand;
    const int64_t parts = std::max<int64_t>(
        cluster.context.backend.capabilities().spansHosts ? demand.hosts.value_or(demand.cpus) : 1, 1);
    return {queueOf(patient), demand.candidates, divideRoundingUp(demand.cpus, parts),
            std::max(demand.memoryPerHost.value_or(Bytes{}), Bytes{demand.memory.value_or(Bytes{}).count / parts})};
}

const Outlook& outlookOf(const Patient& patient, ClusterView& cluster) {
    return cluster.outlookFor(needOf(patient, cluster));
}

// A scheduler knows of exceptions to its limits that no listing shows.
bool isExpectedToStart(const Patient& patient) {
    const Cause cause = patient.listed.cause;
    return patient.listed.estStartTime || cause == Cause::Priority || cause == Cause::Resources;
}

std::string hostsFor(const Patient& patient) {
    if (!patient.demand.candidates.empty()) return "its candidate hosts";
    return queueOf(patient).empty() ? "the hosts" : "the hosts of queue " + queueOf(patient);
}

std::string orUse(const std::string& queue) {
    return queue.empty() ? "." : ", or use queue " + queue + ".";
}

Finding askForLess(const Patient& patient, ClusterView& cluster, std::string evidence) {
    const Demand& demand = patient.demand;
    Need need = needOf(patient, cluster);
    const auto suits = [&](const QueueInfo& queue) {
        need.queue = queue.queueName;
        const Outlook& there = cluster.outlookFor(need);
        return there.cpusUp >= demand.cpus && there.up >= demand.hosts.value_or(1) && there.allMemory >= demand.memory;
    };
    return {std::move(evidence), "Ask for less" + orUse(cluster.otherQueue(queueOf(patient), suits))};
}

// Its own; or of all that it may go to, the one that suits it best.
const QueueInfo* likeliestQueue(const Patient& patient, const ClusterView& cluster) {
    const std::vector<QueueInfo>& queues = *cluster.snapshot->queues.value;
    if (!queueOf(patient).empty() || queues.empty()) return cluster.queue(queueOf(patient));
    return &*std::ranges::max_element(queues, {}, [&](const QueueInfo& queue) {
        const Seconds limit = queue.walltime.value_or(kLongestDuration);
        const bool isLongEnough = patient.wallTime <= limit;
        return std::tuple(isLongEnough, isLongEnough && queue.queueEnabled != false, limit.count());
    });
}

std::string startsWhen(const Patient& patient, std::string_view event) {
    return fmt::format("Wait: it starts {}{}.", event,
                       patient.listed.estStartTime ? ", at about " + formatTime(*patient.listed.estStartTime) : "");
}

}  // namespace

MaybeFinding siteOutage(const Patient& patient, ClusterView& cluster) {
    const Job& job = patient.job;
    const std::optional<Deferrals::Cause> cause =
        job.awaitsSubmission() ? cluster.context.deferrals.causeFor(job) : std::nullopt;
    if (cause ? !cause->isFault : !job.awaitsSite) return std::nullopt;
    const std::string reason = job.subState == SubState::Cancelling ? "its cancellation cannot be confirmed"
                                                                    : currentInfoOf(cluster.context, job).reason;
    return Finding{"waits for a fault of the site to pass: " + excerpt(reason, 600),
                   "Tell the administrator if this lasts. It goes on by itself afterwards, so do not submit it again."};
}

MaybeFinding reservationEnded(const Patient& patient, ClusterView& cluster) {
    const std::string& name = patient.job.reservation;
    const ReservationInfo* reservation = name.empty() ? nullptr : cluster.reservation(name);
    const bool hasEnded = reservation != nullptr && isOver(reservation->state);
    if (!hasEnded && patient.listed.cause != Cause::ReservationGone) return std::nullopt;
    const bool hasExpired = hasEnded && reservation->state == ReservationState::Ended && reservation->endTime;
    return Finding{fmt::format("waits for {}, which {}", name.empty() ? "a reservation" : "reservation " + name,
                               hasExpired ? "ended at " + formatTime(*reservation->endTime) : "no longer exists"),
                   "Cancel it, and submit it again with another reservation or none."};
}

MaybeFinding tooMuchTime(const Patient& patient, ClusterView& cluster) {
    const QueueInfo* queue = likeliestQueue(patient, cluster);
    const std::optional<Seconds> asked = patient.wallTime;
    if (isExpectedToStart(patient)) return std::nullopt;
    if (queue == nullptr || !queue->walltime || asked <= queue->walltime) {
        if (patient.listed.cause != Cause::TooLong) return std::nullopt;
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

MaybeFinding tooManyCpus(const Patient& patient, ClusterView& cluster) {
    const Demand& demand = patient.demand;
    const Need need = needOf(patient, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (isExpectedToStart(patient) || outlook.allCpus == 0) return std::nullopt;
    if (need.cpus > outlook.mostCpus) {
        return askForLess(patient, cluster,
                          fmt::format("asks for {} on one host; {} give a job at most {}", counted(need.cpus, "CPU"),
                                      hostsFor(patient), outlook.mostCpus));
    }
    if (demand.hosts > outlook.hosts) {
        return askForLess(
            patient, cluster,
            fmt::format("asks for {} hosts; {} number {}", *demand.hosts, hostsFor(patient), outlook.hosts));
    }
    if (demand.cpus <= outlook.allCpus) return std::nullopt;
    return askForLess(
        patient, cluster,
        fmt::format("asks for {} CPUs; {} have {} in all", demand.cpus, hostsFor(patient), outlook.allCpus));
}

MaybeFinding tooMuchMemory(const Patient& patient, ClusterView& cluster) {
    const Need need = needOf(patient, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (isExpectedToStart(patient) || outlook.mostMemory == Bytes{}) return std::nullopt;
    if (need.memory > outlook.mostMemory) {
        return askForLess(patient, cluster,
                          fmt::format("asks for {} of memory on one host; {} give a job at most {}",
                                      readable(need.memory), hostsFor(patient), readable(outlook.mostMemory)));
    }
    const std::optional<Bytes> total = patient.demand.memory;
    if (total <= outlook.allMemory) return std::nullopt;
    return askForLess(patient, cluster,
                      fmt::format("asks for {} of memory; {} have {} in all", readable(*total), hostsFor(patient),
                                  readable(outlook.allMemory)));
}

MaybeFinding unsatisfiable(const Patient& patient, ClusterView& /*cluster*/) {
    if (patient.listed.cause == Cause::TooLarge)
        return Finding{"asks for more than its queue or its account allows one job",
                       "Ask for less, or use another queue."};
    if (patient.listed.cause != Cause::Unsatisfiable) return std::nullopt;
    return Finding{"asks for what the scheduler can never give", "Cancel it, and submit it again without that."};
}

MaybeFinding hostsOffline(const Patient& patient, ClusterView& cluster) {
    const Demand& demand = patient.demand;
    const Outlook& outlook = outlookOf(patient, cluster);
    const std::string advice = "Ask the administrator when they will be back; it starts then.";
    if (patient.isOutside() && outlook.offline > 0 && patient.listed.cause == Cause::HostsUnavailable)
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
MaybeFinding queueClosed(const Patient& patient, ClusterView& cluster) {
    const QueueInfo* queue = likeliestQueue(patient, cluster);
    const std::string name = queue == nullptr ? queueOf(patient) : queue->queueName;
    const bool seemsClosed = queue != nullptr && queue->queueEnabled == false &&
                             patient.listed.cause == Cause::Unstated && !isExpectedToStart(patient) &&
                             !outlookOf(patient, cluster).hasOneClosedByUs;
    if (!seemsClosed && patient.listed.cause != Cause::QueueClosed) return std::nullopt;
    const auto suits = [&](const QueueInfo& other) { return !other.walltime || other.walltime >= patient.wallTime; };
    return Finding{fmt::format("waits in queue {}, which is closed", name),
                   "Ask the administrator to open it" + orUse(cluster.otherQueue(name, suits))};
}

MaybeFinding forSubmission(const Patient& patient, ClusterView& cluster) {
    const std::string reason = currentInfoOf(cluster.context, patient.job).reason;
    return Finding{reason.empty() ? "is accepted, and not yet with the scheduler"
                                  : "has not reached the scheduler yet: " + excerpt(reason, 400),
                   "Wait: gridgate submits it as soon as it can."};
}

MaybeFinding forQuota(const Patient& patient, ClusterView& /*cluster*/) {
    if (patient.listed.cause != Cause::Quota) return std::nullopt;
    return Finding{"would exceed a quota", startsWhen(patient, "when other jobs under that quota end")};
}

MaybeFinding forReservation(const Patient& patient, ClusterView& cluster) {
    const ReservationInfo* reservation =
        patient.job.reservation.empty() ? nullptr : cluster.reservation(patient.job.reservation);
    if (reservation == nullptr || reservation->startTime <= cluster.now) return std::nullopt;
    return Finding{fmt::format("waits for reservation {}, which begins in {}", reservation->reservationName,
                               readable(*reservation->startTime - cluster.now)),
                   fmt::format("Wait: it starts at {}.", formatTime(*reservation->startTime))};
}

MaybeFinding forTime(const Patient& patient, ClusterView& cluster) {
    if (patient.listed.cause == Cause::SetTime)
        return Finding{"may not start before a set time", startsWhen(patient, "after that")};
    Need need = needOf(patient, cluster);
    if (const QueueInfo* queue = likeliestQueue(patient, cluster)) need.queue = queue->queueName;
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.paused == 0 || outlook.cpusUp >= patient.demand.cpus) return std::nullopt;
    return Finding{
        fmt::format("waits for {} that a calendar or planned maintenance has closed", counted(outlook.paused, "host")),
        startsWhen(patient, "when that is over")};
}

MaybeFinding forDependency(const Patient& patient, ClusterView& /*cluster*/) {
    if (patient.listed.cause != Cause::Dependency || patient.job.isHeldOnRequest) return std::nullopt;
    return Finding{"depends on other jobs", startsWhen(patient, "when they allow it")};
}

MaybeFinding forMemory(const Patient& patient, ClusterView& cluster) {
    const Need need = needOf(patient, cluster);
    const Outlook& outlook = cluster.outlookFor(need);
    if (outlook.leastShort == nullptr || outlook.cpusFree >= patient.demand.cpus) return std::nullopt;
    const HostInfo& host = *outlook.leastShort;
    if (outlook.shortOfMemory < outlook.up && freeCpusOf(host) < need.cpus) return std::nullopt;

    const std::optional<Bytes> floor = cluster.context.settings.health.memoryFloor;
    const Bytes left = host.memoryLeft().value();
    std::string evidence =
        fmt::format("waits for memory: other jobs have reserved all but {} on {}", readable(left), host.hostName);
    if (need.memory > left) evidence += ", and it asks for " + readable(need.memory);
    if (need.memory <= left && floor) evidence += ", and the floor is " + readable(*floor);
    std::string advice = startsWhen(patient, "when one of them ends");
    if (outlook.suspendedJobs > 0) advice += " Suspended jobs keep their memory too; gridgate yield frees it.";
    return Finding{evidence, advice};
}

MaybeFinding forSuspendedJobs(const Patient& patient, ClusterView& cluster) {
    const Outlook& outlook = outlookOf(patient, cluster);
    const int64_t cpus = patient.demand.cpus;
    if (!cluster.context.backend.capabilities().suspendedKeepSlots || outlook.suspendedJobs == 0 ||
        outlook.cpusFree >= cpus)
        return std::nullopt;
    return Finding{fmt::format("needs {} and {} free; slots are kept by {}", counted(cpus, "CPU"),
                               outlook.cpusFree == 1 ? "1 is" : fmt::format("{} are", outlook.cpusFree),
                               counted(outlook.suspendedJobs, "suspended job")),
                   "Wait, or have a suspended job resumed, or made to give up its slots with gridgate yield."};
}

MaybeFinding forPriority(const Patient& patient, ClusterView& /*cluster*/) {
    if (patient.listed.cause != Cause::Priority) return std::nullopt;
    return Finding{"waits behind jobs that come before it", startsWhen(patient, "in its turn")};
}

MaybeFinding forSlots(const Patient& patient, ClusterView& cluster) {
    const Outlook& outlook = outlookOf(patient, cluster);
    const int64_t cpus = patient.demand.cpus;
    const std::string advice = startsWhen(patient, "when other jobs end");
    if (outlook.up > 0 && outlook.cpusFree < cpus) {
        return Finding{fmt::format("needs {}; {} have {} free for it, of {}", counted(cpus, "CPU"), hostsFor(patient),
                                   outlook.cpusFree, outlook.allCpus),
                       advice};
    }
    if (patient.listed.cause != Cause::Resources) return std::nullopt;
    return Finding{"waits for resources that other jobs or reservations have", advice};
}

MaybeFinding forAnything(const Patient& patient, ClusterView& cluster) {
    const std::string& reason = patient.listed.reason;
    return Finding{
        fmt::format(
            "has waited for {}{}", readable(cluster.now - patient.job.lastMove()),
            reason.empty() ? ", and gridgate cannot tell why" : "; the scheduler says: " + excerpt(reason, 400)),
        patient.listed.estStartTime
            ? startsWhen(patient, "in its turn")
            : "If this lasts, check that some host has all that it asks for, such as features and licences."};
}

}  // namespace gridgate::health::evidence
