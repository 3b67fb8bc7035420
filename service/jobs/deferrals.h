// The back-off of submission: which jobs are put off for now, and why. Threads may share it.
//
// A failure that may pass has a scope: one job, one of an account's queues, an account, or the whole scheduler. Only
// that scope is deferred. While it is, one of its jobs at a time is tried as a probe, with growing gaps, and the first
// answer ends the deferral. How long each fault has lasted is stored, since give_up_after must outlast restarts.
#pragma once

#include "model/backoff.h"
#include "service/jobs/waiting_lines.h"
#include "service/records/service_status.h"
#include "service/store/store.h"
#include "system/mutex.h"

namespace gridgate {

class Deferrals {
public:
    struct Key {
        Scope scope;
        std::string name{};  // an activity's id, or an account
        std::string queue{};

        static Key of(Scope scope, const Job& job);
        bool covers(const Lane& lane) const;
        auto operator<=>(const Key&) const = default;
    };

    // What any job in the scope may be told.
    struct Cause {
        std::string text;
        bool isFault;
    };

    Deferrals(const Settings& settings, const TimeSource& clock, Store& store);

    // Defers the failure's scope, or lengthens its back-off. Gives how long a fault has lasted there without a break.
    // A lack of room is no fault, and gives zero.
    Milliseconds noteFailure(const Job& job, const Status& failure);

    // The scheduler has answered for this job, which ends the deferrals of the job's scopes. If the answer was itself a
    // failure, `remaining` is its scope, and only the wider scopes are ended. Where a scope had been guessed from
    // another job's failure, that other job is deferred alone from now on.
    void noteAnswer(const Job& job, std::optional<Scope> remaining = std::nullopt);

    // This probe has shown nothing about its scopes, so the next probe comes soon.
    void noteUntried(const Job& job);

    // Jobs have left the scheduler, so scopes that lacked room are probed soon.
    void noteDepartures();

    // Whether the lane's jobs may go now. Asking counts as the start of any probe that it allows.
    Passage passageOf(const Lane& lane);

    // Why the job's queue, account or scheduler is deferred, if one is. A deferral of the job alone does not count.
    std::optional<Cause> causeFor(const Job& job) const;

    // Whether the job is deferred alone.
    bool holdsAlone(const Job& job) const;

    // The ids of jobs that were deferred alone, and are to be tried again now.
    Strings takeDueJobs();

    // Forgets the scopes in which nothing waits, and stores the ages of the others. Throws Error if the store fails.
    void tidy(const std::vector<Lane>& busy, const std::function<bool(const std::string& id)>& isWaiting);

    // For /healthz, and for the metrics.
    Troubles troubles() const;
    std::map<Scope, int64_t> counts() const;

private:
    struct Deferral {
        Backoff backoff{};
        Cause cause{};  // empty after a restart, until the scope is tried
        bool isBeingTried = false;
        std::string guessedFrom{};  // the first job that failed, if the scope is only a guess
    };

    using ByKey = std::map<Key, Deferral>;

    static std::array<Key, 3> keysOver(const Lane& lane);

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;

    mutable Mutex mutex_;
    ByKey deferrals_ GUARDED_BY(mutex_);
    std::string stored_;  // as tidy() last wrote it
};

}  // namespace gridgate
