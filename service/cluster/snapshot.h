// What is known of the scheduler. The pollers publish immutable snapshots, and every reader works from the latest, so
// no request has to run a command of the scheduler's.
#pragma once

#include <memory>
#include <unordered_map>

#include "service/records/incident.h"
#include "service/records/reservation.h"
#include "system/log.h"
#include "system/mutex.h"

namespace gridgate {

// When a question was put, by both clocks.
struct Asked {
    explicit Asked(const TimeSource& clock) : time(clock.now()), moment(clock.steadyNow()) {}

    Instant time;
    Moment moment;
};

// The last good answer to one question.
template <class T>
struct Reading {
    std::shared_ptr<const T> value = std::make_shared<const T>();
    std::optional<Instant> begun;  // when it was asked; absent if it never got an answer
    std::string failure;           // of the latest attempt
    Moment steadyBegun{};          // the same on the steady clock, which gives its age
};

// A job that was not submitted through this service.
struct OutsideJob {
    JobInfo info;
    Phase phase = Phase::Unknown;
    int64_t revision = 0;  // of its last change
    Time since{};          // when it was first seen in this state
};

struct ListedJobs {
    std::unordered_map<std::string, JobInfo> ours;  // by activity id
    std::vector<OutsideJob> others;
    int64_t ourEnded = 0;  // how many of ours it lists although they have ended

    // Empty if the scheduler does not list that activity.
    const JobInfo& listingOf(const std::string& id) const {
        static const JobInfo unlisted;
        const auto found = ours.find(id);
        return found == ours.end() ? unlisted : found->second;
    }
};

struct Snapshot {
    Reading<ListedJobs> jobs;
    Reading<std::vector<HostInfo>> hosts;
    Reading<std::vector<QueueInfo>> queues;
    Reading<Backend::Reservations> reservations;
    std::shared_ptr<const OwnReservations> ownReservations = std::make_shared<OwnReservations>();
    std::shared_ptr<const Diagnoses> diagnoses = std::make_shared<Diagnoses>();
    std::shared_ptr<const DrainedHosts> drainedHosts = std::make_shared<DrainedHosts>();
    std::optional<int64_t> mostJobs;  // that the scheduler can hold
    uint64_t version = 0;

    // How many unfinished jobs of ours fit in the scheduler, beside all else that it lists.
    std::optional<int64_t> roomForOurJobs() const {
        if (!mostJobs) return std::nullopt;
        return std::max<int64_t>(*mostJobs - std::ssize(jobs.value->others) - jobs.value->ourEnded, 0);
    }
};

// Holds the latest snapshot. Threads may share it.
class ClusterCache {
public:
    std::shared_ptr<const Snapshot> current() const {
        const Lock lock(mutex_);
        return current_;
    }

    // Publishes a copy of the snapshot that `change` has altered. `change` runs under the mutex.
    template <class Change>
    void update(Change change) {
        const Lock lock(mutex_);
        auto next = std::make_shared<Snapshot>(*current_);
        change(*next);
        ++next->version;
        current_ = std::move(next);
    }

    // Publishes the answer to one question. A failure leaves the last good answer in place, and is logged when it
    // begins and when it ends.
    template <class T>
    void publish(Reading<T> Snapshot::*part, std::string_view what, const Asked& asked, Result<T> result) {
        update([&](Snapshot& snapshot) {
            Reading<T>& reading = snapshot.*part;
            const std::string failure = result.done() ? "" : fmt::format("cannot list {}: {}", what, result.reason);
            if (!failure.empty() && reading.failure.empty()) log::error("{}", failure);
            if (failure.empty() && !reading.failure.empty()) log::info("the scheduler lists {} again", what);
            reading.failure = failure;
            if (result.done())
                reading = {std::make_shared<const T>(std::move(result.value)), asked.time, "", asked.moment};
        });
    }

private:
    mutable Mutex mutex_;
    std::shared_ptr<const Snapshot> current_ GUARDED_BY(mutex_) = std::make_shared<const Snapshot>();
};

}  // namespace gridgate
