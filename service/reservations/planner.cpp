#include "service/reservations/planner.h"

#include <deque>

#include "backends/reservation_windows.h"
#include "service/views/info_queries.h"

namespace gridgate {
namespace {

using Booking = Planner::Booking;
using Use = Planner::Use;

constexpr Time kNever = kLatestEnd + std::chrono::years(1);

// It lasts until the next. Before the first, nothing is taken.
struct Step {
    Time from;
    Use use;
};

// What is taken at each moment, if each booking began that much earlier.
std::vector<Step> sumsOf(const std::vector<Booking>& bookings, Seconds earlier) {
    std::vector<Step> changes;
    changes.reserve(2 * bookings.size());
    for (const auto& [time, use] : bookings) {
        changes.push_back({time.start - earlier, use});
        changes.push_back({time.end, {-use.cpus, -use.memory, -use.guessedCpus}});
    }
    std::ranges::sort(changes, {}, &Step::from);
    std::vector<Step> steps;
    Use sum;
    for (const auto& [from, change] : changes) {
        sum = {sum.cpus + change.cpus, sum.memory + change.memory, sum.guessedCpus + change.guessedCpus};
        if (!steps.empty() && steps.back().from == from) steps.pop_back();
        steps.push_back({from, sum});
    }
    return steps;
}

// The largest of some numbers that leave in the order in which they came.
class SlidingMost {
public:
    void add(int64_t value) {
        while (!falling_.empty() && falling_.back() < value) falling_.pop_back();
        falling_.push_back(value);
    }
    void remove(int64_t value) {
        if (falling_.front() == value) falling_.pop_front();
    }
    int64_t most() const { return falling_.empty() ? 0 : falling_.front(); }

private:
    std::deque<int64_t> falling_;
};

// For each start, the most that is taken at any moment until `reach` after it.
std::vector<Step> peaksOf(const std::vector<Step>& steps, Seconds reach) {
    std::vector<Step> peaks;
    SlidingMost cpus;
    SlidingMost memory;
    for (size_t next = 0, oldest = 0; oldest + 1 < steps.size();) {
        const Time leaves = steps[oldest + 1].from;
        const Time from = next < steps.size() ? std::min(steps[next].from - reach, leaves) : leaves;
        if (next < steps.size() && steps[next].from - reach == from) {
            cpus.add(steps[next].use.cpus);
            memory.add(steps[next++].use.memory);
        }
        if (leaves == from) {
            cpus.remove(steps[oldest].use.cpus);
            memory.remove(steps[oldest++].use.memory);
        }
        peaks.push_back({from, {cpus.most(), memory.most()}});
    }
    return peaks;
}

// For each start, what a reservation of that length could not have. Where bookings hold particular CPUs, two that
// follow one another may hold different ones, so all that it meets count together.
std::vector<Step> takenByStart(const std::vector<Booking>& bookings, Seconds length,
                               const ReservationAbility& ability) {
    const Seconds reach = length - Seconds(1);
    return ability.pinsCpus ? sumsOf(bookings, reach) : peaksOf(sumsOf(bookings, Seconds(0)), reach);
}

// What the running jobs of one host are known to have.
struct JobsOfHost {
    int64_t knownCpus = 0;
    std::optional<Time> lastEnd;
    std::optional<Time> lastEndOfUnknown;  // among those whose share of the host is not known
};

}  // namespace

Planner::Planner(const Settings& settings, const Cluster& cluster, const JobTable& jobs, Time now,
                 const std::string& without)
    : capabilities_(cluster.capabilities()),
      ability_(capabilities_.reservations.value_or(ReservationAbility{})),
      snapshot_(cluster.snapshot()),
      hosts_(*snapshot_->hosts.value),
      now_(now),
      isStale_(cluster.isStale(*snapshot_) || cluster.isStale(snapshot_->reservations)),
      bookings_(hosts_.size()) {
    if (!snapshot_->hosts.begun) fail(ErrorKind::Unavailable, "the scheduler has not listed its hosts yet");
    for (const QueueInfo& queue : offeredQueues(*snapshot_, settings)) {
        if (ability_.takesQueue && queue.isDefault.value_or(false)) usualQueue_ = queue.queueName;
    }
    for (const HostInfo& host : hosts_) places_[shortHostName(host.hostName)] = placeOf(host);
    for (const HostInfo& host : hosts_) places_[host.hostName] = placeOf(host);
    for (const ReservationInfo& reservation : allReservations(*snapshot_, now)) {
        if (!isOver(reservation.state) && reservation.reservationName != without) bookReservation(reservation);
    }
    bookJobs(jobs);
}

std::vector<Booking>* Planner::bookingsOn(const std::string& host) {
    auto found = places_.find(host);
    if (found == places_.end()) found = places_.find(shortHostName(host));
    return found == places_.end() ? nullptr : &bookings_[found->second];
}

void Planner::bookReservation(const ReservationInfo& reservation) {
    const Interval time{roundedDown(reservation.startTime.value_or(now_), ability_.period),
                        roundedUp(reservation.endTime.value_or(kNever), ability_.period)};
    std::vector<std::pair<std::vector<Booking>*, int64_t>> shares;
    bool hasPartOfAHost = false;
    for (const auto& [name, slots] : reservation.resources) {
        std::vector<Booking>* bookings = bookingsOn(name);
        if (bookings == nullptr) continue;
        const int64_t all = hosts_[bookings - bookings_.data()].cpuCount.value_or(0);
        shares.emplace_back(bookings, std::max<int64_t>(slots.value_or(all), 1));
        hasPartOfAHost = hasPartOfAHost || shares.back().second < all;
    }
    const bool isGuessed = ability_.pinsCpus && hasPartOfAHost && shares.size() > 1;
    for (const auto& [bookings, cpus] : shares)
        bookings->push_back({time, isGuessed ? Use{.guessedCpus = cpus} : Use{cpus, reservation.bookedMemory.count}});
}

// Most schedulers tell how many CPUs of a host are in use, but not whose they are.
void Planner::bookJobs(const JobTable& jobs) {
    std::vector<JobsOfHost> ofHosts(hosts_.size());
    const auto book = [&](const JobInfo& job, std::optional<int64_t> cpus) {
        const Time end = job.estEndTime ? std::max(*job.estEndTime, now_) + ability_.overrun : kNever;
        const bool isKnown = cpus && job.executionHosts.size() == 1;
        const bool isInReservation = !job.reservationId.empty();
        for (const std::string& name : job.executionHosts) {
            std::vector<Booking>* bookings = bookingsOn(name);
            if (bookings == nullptr) continue;
            JobsOfHost& ofHost = ofHosts[bookings - bookings_.data()];
            const int64_t share = isKnown ? *cpus : 1;
            ofHost.knownCpus += share;
            ofHost.lastEnd = std::max(ofHost.lastEnd.value_or(end), end);
            if (!isKnown) ofHost.lastEndOfUnknown = std::max(ofHost.lastEndOfUnknown.value_or(end), end);
            bookings->push_back({{now_, end}, {isInReservation ? 0 : share, job.askedMemory.value_or(Bytes{}).count}});
        }
    };
    const auto hasHosts = [](const JobInfo& job) {
        return job.jobStatus == JobStatus::Running || job.jobStatus == JobStatus::Suspended;
    };
    for (const auto& [id, listed] : snapshot_->jobs.value->ours) {
        if (!hasHosts(listed)) continue;
        const JobPtr job = listed.askedCpus ? nullptr : jobs.find(id);
        book(listed, job && job->demand ? std::optional(job->demand->cpus) : std::optional<int64_t>(listed.askedCpus));
    }
    for (const OutsideJob& job : snapshot_->jobs.value->others) {
        if (hasHosts(job.info)) book(job.info, job.info.askedCpus);
    }
    if (capabilities_.isEmbedded) return;

    // A host that is busy with no job has lost its jobs since it was listed, or else they are hidden.
    const bool areHostsOlder = snapshot_->hosts.begun < snapshot_->jobs.begun;
    for (const HostInfo& host : hosts_) {
        const auto& [knownCpus, lastEnd, lastEndOfUnknown] = ofHosts[placeOf(host)];
        const int64_t rest = host.usedCpuCount.value_or(0) - knownCpus;
        if (rest <= 0 || (!lastEnd && areHostsOlder)) continue;
        bookings_[placeOf(host)].push_back({{now_, lastEndOfUnknown.value_or(lastEnd.value_or(kNever))}, {rest}});
    }
}

ReservationFit Planner::fitOf(const ReservationRequest& request) const {
    return {request, hosts_, capabilities_, usualQueue_};
}

// This is negative where guessed shares are too large, which makes up for the hosts where they are too small.
int64_t Planner::freeCpus(const HostInfo& host, const Use& use, const ReservationFit& fit,
                          const ReservationRequest& request) const {
    const bool lacksMemory = ability_.booksMemory && request.memoryPerHost &&
                             host.totalMemory < Bytes{use.memory + request.memoryPerHost->least().count};
    if (lacksMemory || (use.guessedCpus > 0 && !fit.takesAnyCpus())) return 0;
    return std::max<int64_t>(host.cpuCount.value_or(0) - use.cpus, 0) - use.guessedCpus;
}

std::vector<Window> Planner::windows(const ReservationRequest& request, Seconds length, Interval span) const {
    const ReservationFit fit = fitOf(request);
    length = std::max(roundedUp(length, ability_.step), ability_.shortest);
    const Time lastStart = span.end - length;

    // How the supply of all hosts changes with the start.
    std::vector<std::pair<Time, Supply>> changes = {{span.start, {}}};
    Supply supply;
    for (const HostInfo* host : fit.hosts()) {
        Supply own = fit.supplyOf(*host, freeCpus(*host, {}, fit, request));
        supply = supply + own;
        for (const auto& [from, use] : takenByStart(bookings_[placeOf(*host)], length, ability_)) {
            if (from > lastStart) break;
            const Supply next = fit.supplyOf(*host, freeCpus(*host, use, fit, request));
            if (next != own) changes.emplace_back(std::max(from, span.start), next - own);
            own = next;
        }
    }
    std::ranges::sort(changes, {}, &std::pair<Time, Supply>::first);

    std::vector<Window> found;
    const auto addStarts = [&](Time first, Time last) {
        const Window window{roundedUp(first, ability_.step), roundedDown(last + length, ability_.step)};
        if (window.start + length <= window.end) found.push_back(window);
    };
    std::optional<Time> fitsFrom;
    for (auto change = changes.begin(); change != changes.end();) {
        const Time from = change->first;
        for (; change != changes.end() && change->first == from; ++change) supply = supply + change->second;
        if (fit.isMetBy(supply) && !fitsFrom) fitsFrom = from;
        if (!fit.isMetBy(supply) && fitsFrom) addStarts(*std::exchange(fitsFrom, std::nullopt), from - Seconds(1));
    }
    if (fitsFrom) addStarts(*fitsFrom, lastStart);
    return found;
}

std::optional<ReservationRequest> Planner::placed(const ReservationRequest& request, Interval window) const {
    const ReservationFit fit = fitOf(request);
    return fit.placed([&](const HostInfo& host) {
        const std::vector<Step> steps = takenByStart(bookings_[placeOf(host)], window.length(), ability_);
        const auto after = std::ranges::upper_bound(steps, window.start, {}, &Step::from);
        return freeCpus(host, after == steps.begin() ? Use{} : std::prev(after)->use, fit, request);
    });
}

}  // namespace gridgate
