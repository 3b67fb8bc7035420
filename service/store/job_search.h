// What the store can find jobs by, with an index.
#pragma once

#include <set>

#include "service/records/caller.h"

namespace gridgate {

// The store keeps to the owner and the states. Of the other members it uses only the first that is given, and it may
// match loosely, so the caller must still check each job that is found.
struct JobSearch {
    std::optional<std::string> owner{};

    bool withActive = true;  // see records/shelf.h for these two
    bool withDormant = true;
    std::optional<std::set<Outcome>> outcomes{};  // of the ended jobs that are wanted, if not all are

    Strings names{};  // activity ids, native ids and job names
    Strings idPrefixes{};
    std::vector<std::pair<std::string, std::optional<std::string>>> labels{};  // a name, with a value or any
    std::string rerunOf{};
    std::string firstRun{};
    std::optional<Time> removableBy{};  // single jobs and sweeps that had finished by then, or have been deleted
    bool isOld = false;                 // jobs from before format 4
    std::optional<Interval> accepted{};
    Strings ownersOrAccounts{};

    // Besides those: somewhere in the job's record, in any letter case. No index serves it.
    std::string text{};

    static JobSearch seenBy(const Caller& viewer) {
        return {.owner = viewer.seesAll() ? std::nullopt : std::optional(viewer.identity)};
    }
};

enum class JobOrder { Arrival, Change, Newest };  // the last is the first reversed

// Where a job stood in each order when it was found.
struct JobPlace {
    int64_t sequence;
    int64_t revision = 0;  // only in the order of change
};

}  // namespace gridgate
