// The scheduler, as the rest of the service sees it: its backend, the cache of what it last said, and the polls that
// keep the cache fresh. Threads may share it. A part that only reads takes a const Cluster, which cannot run a command.
//
// There are two polls, each with a thread. One lists the jobs, and its step belongs to JobPoller. The other lists the
// hosts, queues and reservations. Each runs every poll_interval, and sooner on request. To spare the scheduler, the
// pause after a poll is at least a quarter of a second, and at least five times as long as the poll took.
#pragma once

#include "service/cluster/reservation_list.h"
#include "system/periodic_task.h"
#include "system/task_pool.h"

namespace gridgate {

// How long a request waits for a fresh poll, before it goes by the last one.
constexpr Milliseconds kLongestWaitForPoll(3000);

class Cluster {
public:
    // Once `isCutOff` holds, the service has stopped following the scheduler, and every list is stale.
    Cluster(const Settings& settings, const TimeSource& clock, Backend& backend, std::function<bool()> isCutOff);
    ~Cluster() { backend_.announceChangesTo({}); }

    Backend& backend() { return backend_; }
    const Backend& backend() const { return backend_; }
    const Capabilities& capabilities() const { return backend_.capabilities(); }

    // Throws an Unsupported Error about `element` if the scheduler needs an operator and the site has named none.
    void requireOperator(std::string_view element) const;

    // Runs a task that gives commands about one account's jobs, in a pool where accounts take turns.
    void post(const std::string& account, const std::string& group, std::function<void()> task) {
        commands_.post(account, group, std::move(task));
    }

    std::shared_ptr<const Snapshot> snapshot() const { return cache_.current(); }
    ClusterCache& cache() { return cache_; }

    // Null until the hosts have been listed.
    KnownHosts knownHosts() const;

    // A launch with what is known of the cluster, ready for the site's rules.
    Launch launchFor(std::string id, Account account, std::string vo, JobPaths paths, JobRequest request) const;

    // The time since the scheduler was asked for a list that it has given.
    template <class T>
    Milliseconds ageOf(const Reading<T>& reading) const {
        return clock_.steadyNow() - reading.steadyBegun;
    }

    // Whether the last attempt to read the list has failed, or a new one is overdue.
    template <class T>
    bool isStale(const Reading<T>& reading) const {
        return !reading.failure.empty() || !reading.begun ||
               ageOf(reading) > 2 * settings_.pollInterval + Seconds(10) || isCutOff_();
    }

    bool isStale(const Snapshot& known) const {
        return isStale(known.jobs) || isStale(known.hosts) || isStale(known.queues);
    }

    // For a caller that knows of a change in the scheduler. Neither waits.
    void pollJobsSoon() { jobPolling_.wake(); }
    void pollClusterSoon() { clusterPolling_.wake(); }

    // Each waits for a new poll, but not for ever. The snapshot's readings tell whether one came, and succeeded.
    void pollJobsNow(Milliseconds longest = kLongestWaitForPoll) { jobPolling_.runNow(longest); }
    void pollClusterNow() { clusterPolling_.runNow(kLongestWaitForPoll); }

    // Returns at once, except just after the start.
    void awaitFirstClusterPoll() const { clusterPolling_.awaitFirstStep(kLongestWaitForPoll); }

    // These three may be called only before the polls are started. A listener runs on the poll's thread.
    void pollJobsWith(std::function<void()> step) { jobPollStep_ = std::move(step); }
    void afterJobPoll(std::function<void()> listener) { afterJobPoll_.push_back(std::move(listener)); }
    void afterClusterPoll(std::function<void()> listener) { afterClusterPoll_.push_back(std::move(listener)); }

    // The threads, for the Service to start and stop.
    PeriodicTask& jobPolling() { return jobPolling_; }
    PeriodicTask& clusterPolling() { return clusterPolling_; }
    TaskPool& pool() { return commands_; }

private:
    void pollJobs();
    void pollCluster();

    const Settings& settings_;
    const TimeSource& clock_;
    Backend& backend_;
    const std::function<bool()> isCutOff_;
    ClusterCache cache_;
    std::function<void()> jobPollStep_;
    std::vector<std::function<void()>> afterJobPoll_;
    std::vector<std::function<void()>> afterClusterPoll_;
    Moment nextLookAtCapacity_{};
    TaskPool commands_;
    PeriodicTask jobPolling_;
    PeriodicTask clusterPolling_;
};

}  // namespace gridgate
