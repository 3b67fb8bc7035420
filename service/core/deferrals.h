// What holds submissions back for now: one job, one of an account's queues, an account, or the scheduler.
//
// While a scope is deferred, only one of its jobs is tried at a time, with growing gaps. How long each fault has lasted
// is stored, since give_up_after must outlast restarts. Threads may share it.
#pragma once

#include <mutex>

#include "model/backoff.h"
#include "service/core/trouble.h"
#include "service/core/waiting_lines.h"
#include "service/store/store.h"

namespace gridgate {

class Deferrals {
public:
    struct Key {
        Scope scope;
        std::string name{};  // an activity's id, or an account
        std::string queue{};

        static Key of(Scope scope, const Job& job);
        bool covers(const Lane& lane) const;
        auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads it
    };

    // What any job in the scope may be told.
    struct Cause {
        std::string text;
        bool isFault;
    };

    Deferrals(const Settings& settings, const System& system, Store& store);

    // Gives how long the scope has been deferred for a fault without a break.
    Milliseconds noteFailure(const Job& job, const Status& failure);
    // The scheduler has answered for this job, so nothing else stands in its way. `remaining` is what it has said does.
    // If a scope was guessed from another job's failure, that job is deferred alone from now on.
    void noteAnswer(const Job& job, std::optional<Scope> remaining = std::nullopt);
    // This job has shown nothing about its scopes, so another should be tried.
    void noteUntried(const Job& job);
    // There may be room now.
    void noteDepartures();

    // A Probe counts as begun.
    Passage passageOf(const Lane& lane);
    std::optional<Cause> causeFor(const Job& job) const;  // leaves out a deferral of the job alone
    bool holdsAlone(const Job& job) const;

    // The ids of jobs that were deferred alone, and are to be tried again now.
    Strings takeDueJobs();

    // Forgets the scopes in which nothing waits, and stores the ages of the others. Throws Error if the store fails.
    void tidy(const std::vector<Lane>& busy, const std::function<bool(const std::string& id)>& isWaiting);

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
    const System& system_;
    Store& store_;

    mutable std::mutex mutex_;
    ByKey deferrals_;
    std::string stored_;
};

}  // namespace gridgate
