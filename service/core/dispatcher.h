// Hands accepted jobs to the scheduler. Every stage is safe to repeat, or to cut short.
//
// The thread that steps it only picks jobs and stores what happens to them, many in one commit. All that can wait for
// the share or the scheduler is done by pools, which report back. An attempt goes through these stages:
// picked, prepared (pool), its intent stored, submitted (pool), a refusal confirmed (pool), its result stored.
#pragma once

#include <list>

#include "service/core/array_sizes.h"
#include "service/core/attempt.h"

namespace gridgate {

class Dispatcher {
public:
    // `submitting` runs the submit commands.
    Dispatcher(const Context& context, TaskPool& submitting);

    void step();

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

    // These run on the stepping thread.
    void tidy();
    void prepareSome();
    bool yieldsToFlood();
    bool isLeftToGather(const Pick& pick);
    void submitPrepared();
    std::vector<Attempt> takePrepared();
    void confirmRefusals();
    void storeResults();
    std::shared_ptr<TagSearch> searchFor(const Job& job, Searches& searches) const;

    // These run in the pools.
    void submit(Attempt attempt);
    void noteRefusedOrFailed(Attempt& attempt, const Status& result);

    void finish(Attempt attempt);

    const Context& context_;
    TaskPool& submitting_;
    const int64_t largestArray_;

    std::map<std::string, Moment> gatheringUntil_;  // by sweep
    Moment nextTidying_{};
    Moment lastPick_{};
    Moment lastGlance_{};
    Moment lastArrival_{};
    int64_t arrivalsAtGlance_ = 0;
    int64_t arrivalsAtStep_ = 0;
    bool isFlooded_ = false;
    int64_t underWay_ = 0;  // jobs that are picked
    bool owesPoll_ = false;

    std::mutex mutex_;
    ArraySizes sizes_;
    std::list<Preparation> preparations_;  // in the order of picking
    std::vector<Refusal> refusals_;
    std::vector<Attempt> finished_;
};

}  // namespace gridgate
