#include "service/browse/history.h"

#include <cmath>

#include "service/cluster/host_list.h"
#include "service/feeds/overview.h"
#include "system/log.h"

namespace gridgate {
namespace {

struct HistorySpan {
    std::string_view name;
    Seconds length;
    Seconds step;
};

constexpr HistorySpan kSpans[] = {{"hour", std::chrono::hours(1), std::chrono::minutes(1)},
                                  {"day", std::chrono::days(1), std::chrono::minutes(10)},
                                  {"week", std::chrono::days(7), std::chrono::hours(1)}};
constexpr Seconds kHistoryKept = std::chrono::days(8);

constexpr std::optional<double> HistoryPoint::*kLevels[] = {
    &HistoryPoint::cpus,    &HistoryPoint::usedCpus, &HistoryPoint::gpus,     &HistoryPoint::usedGpus,
    &HistoryPoint::running, &HistoryPoint::waiting,  &HistoryPoint::meanWait, &HistoryPoint::longestWait};

const HistorySpan& spanNamed(std::string_view name) {
    const auto* found = std::ranges::find(kSpans, name.empty() ? "day" : lowerCase(name), &HistorySpan::name);
    if (found == std::end(kSpans))
        failElement(ErrorKind::Invalid, "Span", "is \"{}\"; use hour, day or week", excerpt(name));
    return *found;
}

Time startOfStep(Time time, Seconds step) {
    return time - time.time_since_epoch() % step;
}

HistoryPoint levelsIn(const feeds::Overview& site) {
    int64_t cpus = 0, usedCpus = 0, gpus = 0, usedGpus = 0;
    for (const HostInfo& host : hostsOf(site.settings, site.capabilities, *site.snapshot)) {
        const bool isUp = host.state == HostState::up;
        cpus += (isUp ? host.cpuCount : host.usedCpuCount).value_or(0);  // a host that is draining still has its jobs
        usedCpus += host.usedCpuCount.value_or(0);
        for (const GpuUse& model : host.gpus) {
            gpus += (isUp ? model.total : model.used).value_or(0);
            usedGpus += model.used.value_or(0);
        }
    }
    feeds::JobCounts jobs;
    Seconds waited{}, longest{};
    int64_t queued = 0;
    for (const auto& [name, queue] : site.counts) {
        jobs += queue.all();
        queued += queue.queued;
        waited += queue.waitedInAll;
        longest = std::max(longest, queue.longestWait);
    }
    return {.cpus = cpus,
            .usedCpus = usedCpus,
            .gpus = gpus,
            .usedGpus = usedGpus,
            .running = jobs.running,
            .waiting = jobs.waiting + jobs.unsubmitted,
            .meanWait = waited.count() / std::max<int64_t>(queued, 1),
            .longestWait = longest.count()};
}

HistoryPoint joined(Time time, const std::vector<const HistoryPoint*>& minutes) {
    HistoryPoint point{time};
    for (const auto level : kLevels) {
        double sum = 0, count = 0;
        for (const HistoryPoint* each : minutes) {
            sum += (each->*level).value_or(0);
            count += each->*level ? 1 : 0;
        }
        if (count > 0) point.*level = std::round(100 * sum / count) / 100;
    }
    for (const HistoryPoint* each : minutes) {
        point.longestWait = std::max(point.longestWait, each->longestWait);
        point.succeeded += each->succeeded;
        point.failed += each->failed;
        point.cancelled += each->cancelled;
    }
    return point;
}

}  // namespace

Seconds lengthOfSpan(std::string_view name) {
    return spanNamed(name).length;
}

History::History(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs,
                 const Cluster& cluster)
    : settings_(settings),
      clock_(clock),
      store_(store),
      jobs_(jobs),
      cluster_(cluster),
      task_("keeping the history", {.interval = Seconds(5), .idleFactor = 200}, [this] { step(); }) {
    const Lock lock(mutex_);
    for (const HistoryPoint& each : store.loadHistory()) minutes_[each.time] = each;
    jobs.subscribe(JobTopic::ChangedState, [this](const std::vector<JobPtr>& changed) { noteEndings(changed); });
}

HistoryPoint& History::current() {
    const Time minute = startOfStep(clock_.time(), std::chrono::minutes(1));
    const auto [found, isNew] = minutes_.try_emplace(minute, HistoryPoint{minute});
    if (isNew) {
        if (found != minutes_.begin()) unstored_.insert(std::prev(found)->first);  // for its last reading
        unstored_.insert(minute);
    }
    return found->second;
}

void History::noteEndings(const std::vector<JobPtr>& jobs) {
    for (const JobPtr& job : jobs) {
        if (!job->isEnded() || job->isSweep()) continue;
        const Lock lock(mutex_);
        HistoryPoint& point = current();
        ++(job->outcome == Outcome::Succeeded   ? point.succeeded
           : job->outcome == Outcome::Cancelled ? point.cancelled
                                                : point.failed);
        unstored_.insert(point.time);
    }
}

void History::step() {
    if (!cluster_.isStale(*cluster_.snapshot())) {
        const HistoryPoint levels = levelsIn({settings_, cluster_, jobs_, clock_.time()});
        const Lock lock(mutex_);
        HistoryPoint& point = current();
        for (const auto level : kLevels) point.*level = levels.*level;
    }
    storeWhatIsDue();
}

void History::flush() {
    Lock lock(mutex_);
    if (!minutes_.empty()) unstored_.insert(minutes_.rbegin()->first);
    lock.unlock();
    storeWhatIsDue();
}

void History::storeWhatIsDue() {
    const Time oldest = clock_.time() - kHistoryKept;
    std::vector<HistoryPoint> points;
    Lock lock(mutex_);
    for (const Time minute : std::exchange(unstored_, {})) {
        if (minutes_.contains(minute)) points.push_back(minutes_.at(minute));
    }
    minutes_.erase(minutes_.begin(), minutes_.lower_bound(oldest));
    lock.unlock();
    try {
        if (!points.empty()) store_.saveHistory(points, oldest);
    } catch (const Error& error) {
        log::debug("the history is not stored yet: {}", error.what());  // /healthz tells of the store's trouble
        lock.lock();
        for (const HistoryPoint& each : points) unstored_.insert(each.time);
    }
}

SiteHistory History::over(std::string_view span) const {
    const auto& [name, length, step] = spanNamed(span);
    const Time until = startOfStep(clock_.time(), step) + step;
    SiteHistory history{until - length, until, step};
    const Lock lock(mutex_);
    for (Time from = history.since; from < until; from += step) {
        std::vector<const HistoryPoint*> minutes;
        for (auto at = minutes_.lower_bound(from); at != minutes_.end() && at->first < from + step; ++at)
            minutes.push_back(&at->second);
        if (!minutes.empty()) history.points.push_back(joined(from, minutes));
    }
    return history;
}

}  // namespace gridgate
