// Hands accepted jobs to the scheduler, so that each runs at most once, wherever a crash comes.
//
// The dispatcher's own thread only picks jobs, and stores what happens to them, many in one commit. Whatever can wait
// for the share or the scheduler runs in a pool, which reports back. An attempt goes through these stages:
//
//   1. Picked from its lane in WaitingLines, alone or with others that can share an array.
//   2. Prepared, in the folders' pool: translated, and its script written.
//   3. Its intent is stored. From here on the job is Submitting, and counts as possibly being in the scheduler.
//   4. Submitted, in the dispatcher's pool, with the job's id as its tag.
//   5. If it was refused, the refusal is confirmed, in the folders' pool.
//   6. Its result is stored, and a job that has to wait goes back to its lane.
//
// A job that is still Submitting at stage 2 has had an attempt with an unknown outcome. It is looked for by its tag and
// its claim before it is submitted again. That can still make a twin, and the claim then keeps one of the two from
// running.
#pragma once

#include <list>

#include "service/jobs/deferrals.h"
#include "service/submit/array_sizes.h"
#include "service/submit/attempt.h"

namespace gridgate {

class Dispatcher {
public:
    Dispatcher(const Settings& settings, const TimeSource& clock, JobTable& jobs, Deferrals& deferrals,
               Cluster& cluster, JobFolders& folders, const Preparer& preparer);

    PeriodicTask& task() { return task_; }
    TaskPool& pool() { return submitting_; }

private:
    // A pick whose folders are being made.
    struct Preparation {
        Lane lane;
        Moment began;
        std::optional<std::vector<Attempt>> attempts{};  // once it is done
    };

    struct Refusal {
        Attempt attempt;
        std::string reason;
    };

    using Searches = std::map<std::string, std::shared_ptr<TagSearch>>;  // by account

    // Stages 1 to 3, in dispatcher.cpp.
    void step();
    void tidy();
    bool isLeftToGather(const Pick& pick);
    void pickSome();
    std::vector<Attempt> prepare(const Pick& pick, int64_t largest, TagSearch& search);  // in a pool
    std::vector<Attempt> takePrepared();
    void submitPrepared();
    std::shared_ptr<TagSearch> searchFor(const Job& job, Searches& searches) const;
    static Status internalFault(const std::exception& error);

    // Stages 4 to 6, in dispatcher_outcomes.cpp. The first four run in the pools.
    void submit(Attempt attempt);
    void noteRefusedOrFailed(Attempt& attempt, const Status& result);
    void defer(Attempt& attempt);
    void finish(Attempt attempt);
    void confirmRefusals();
    void storeResults();
    void giveUp(const std::vector<JobPtr>& jobs, const std::string& fault);

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    Deferrals& deferrals_;
    Cluster& cluster_;
    JobFolders& folders_;
    const Preparer& preparer_;
    const int64_t largestArray_;

    // Only the dispatcher's own thread uses these.
    std::map<std::string, Moment> gatheringUntil_;  // by sweep
    Moment nextTidying_{};
    int64_t underWay_ = 0;  // jobs that are picked
    bool owesPoll_ = false;

    Mutex mutex_;
    ArraySizes sizes_ GUARDED_BY(mutex_);
    std::list<Preparation> preparations_ GUARDED_BY(mutex_);  // in the order of picking
    std::vector<Refusal> refusals_ GUARDED_BY(mutex_);
    std::vector<Attempt> finished_ GUARDED_BY(mutex_);

    TaskPool submitting_;
    PeriodicTask task_{"the dispatcher", {.interval = Milliseconds(100)}, [this] { step(); }};
};

}  // namespace gridgate
