// The jobs that wait for submission, and the places in max_submitted that they wait for. JobTable guards it.
//
// Jobs wait in lanes, each in order of arrival. A free place goes to the account that has the fewest, and there to the
// queue that has the fewest. The last tenth of the places is kept for those that have few, so a flood cannot shut
// others out. A VO that has a share never has more places than that.
#pragma once

#include <functional>
#include <map>
#include <unordered_map>

#include "config/settings.h"
#include "service/records/job.h"

namespace gridgate {

using JobsInOrder = std::map<int64_t, JobPtr>;  // by sequence number, which is the order of arrival

std::vector<JobPtr> jobsIn(const JobsInOrder& queue);

// Jobs that a scheduler is likely to treat alike, so that trouble with one says something about the others.
struct Lane {
    std::string account;
    std::string queue;  // empty for the default
    std::string owner;
    bool isInReservation = false;  // its jobs pass the limits, since their time is running
    uint32_t category = 0;         // a category may have limits of its own in the scheduler
    std::string vo{};

    static Lane of(const Job& job);
    auto operator<=>(const Lane&) const = default;
};

// Whether a lane's jobs may go: all of them, one that finds out whether a trouble has passed, or none. ProbeAny is for
// a trouble that may be the first job's alone: every other probe is then made with one of the jobs behind it.
enum class Passage { Open, Probe, ProbeAny, Closed };

// One job, a run of one sweep's members, or single jobs of one shape.
struct Pick {
    std::vector<JobPtr> jobs{};
    bool isProbe = false;
};

struct PickTerms {
    std::function<Passage(const Lane&)> passageOf;          // asked only for a lane that can then be served
    std::function<int64_t(const Job& first)> largestArray;  // 1 if the job must go alone
    std::optional<int64_t> schedulersRoom;                  // how many of our jobs it can hold in all, if it says
    size_t mostTurns;                                       // each gives one Pick
    Moment now;
};

class WaitingLines {
public:
    explicit WaitingLines(const Settings& settings) : settings_(settings) {}

    // `sign` is +1 for a job's new state, and -1 for the one that it replaces.
    void enterWaiting(const JobPtr& job, int sign);
    void enterSubmitted(const Job& job, int sign);

    // Chooses the next jobs to submit. A job that is picked leaves its lane, and holds a place until putBack() or
    // setAside(). The dispatcher must call one of them for every job that it has picked.
    std::vector<Pick> pick(const PickTerms& terms);
    // A job that is set aside holds no place, and stays out of its lane until bringBack(). putBack() returns a job to
    // its lane if it still awaits submission.
    void setAside(const std::string& id);
    void putBack(const std::string& id);
    void bringBack(const std::string& id);  // only if it was set aside

    // The lanes that have jobs in them, or on their way to the scheduler.
    std::vector<Lane> busyLanes() const;
    std::vector<JobPtr> waitingIn(const Lane& lane) const;

    // Names the limit, if a lack of places is what keeps the job waiting.
    std::optional<std::string> whyHeldBack(const Job& job) const;

private:
    // Enough to keep the scheduler busy.
    static constexpr int64_t kWidestWindow = 128;

    struct Line {
        JobsInOrder jobs;
        std::map<std::string, int64_t> picked;  // by sweep, or "" for single jobs
        int64_t lastTurn = 0;
        // How many may be picked at once. It starts small after a probe, so that little is prepared in vain at a quota.
        int64_t window = kWidestWindow;
        int64_t lastProbed = 0;  // the sequence number of the last probe from behind the first job
        bool probesBehind = false;
        Moment lastPick{};
        Moment lastMerge{};
    };

    struct Absent {
        Lane lane;
        JobPtr job;  // null if it no longer waits
        bool holdsPlace = true;
    };

    struct Held {
        int64_t byAccount;
        int64_t byQueue;
        int64_t byOwner;
    };

    using Lines = std::map<Lane, Line>;

    void countPlace(const Lane& lane, int sign);
    void releasePlace(const std::string& id, Absent& absent);
    Held heldFor(const Lane& lane) const;
    int64_t roomAmong(int64_t places, const Held& held) const;
    std::pair<int64_t, const char*> roomFor(const Lane& lane) const;  // with the limit that sets it
    bool isReady(const Lines::value_type& line) const;
    static bool isGathering(const Line& line, const PickTerms& terms);
    void take(Lines::value_type& line, JobsInOrder::iterator job, Pick& pick);
    Pick takeAlike(Lines::value_type& line, int64_t most);
    Pick takeTurn(Lines::value_type& line, int64_t most, int64_t from = 0);  // from that sequence number on
    Pick takeProbe(Lines::value_type& line, Passage passage);

    const Settings& settings_;
    Lines lines_;
    std::unordered_map<std::string, Absent> absent_;  // by id
    std::optional<int64_t> schedulersRoom_;
    int64_t turns_ = 0;

    int64_t held_ = 0;
    std::map<std::string, int64_t> heldByAccount_;
    std::map<std::string, int64_t> heldByOwner_;
    std::map<std::string, int64_t> heldByVo_;
    std::map<std::pair<std::string, std::string>, int64_t> heldByQueue_;  // within an account
};

}  // namespace gridgate
