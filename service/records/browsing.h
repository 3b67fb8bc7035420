// The questions that a dashboard asks, and their answers: a search among the jobs, the site's history, and totals of
// usage.
#pragma once

#include "model/info.h"
#include "model/peer.h"

namespace gridgate {

struct SearchQuery {
    InfoFilter filter{};
    std::string text{};   // words, each of which a job must fit
    Strings diagnoses{};  // of unfinished jobs, as the health summary counts them
    bool isStuck = false;
    std::string dependsOn{};  // an activity's id
    std::string sort{};
    bool isAscending = false;
    std::optional<int64_t> offset{};
    std::optional<int64_t> limit{};

    static void members(auto& self, auto&& visit) {
        visit("Text", self.text);
        InfoFilter::members(self.filter, visit);
        visit("Diagnosis", self.diagnoses);
        visit("Stuck", self.isStuck);
        visit("DependsOn", self.dependsOn);
        visit("Sort", self.sort);
        visit("Ascending", self.isAscending);
        visit("Offset", self.offset);
        visit("Limit", self.limit);
    }
};

// Of all the unfinished jobs that the caller may see. A search for the same word finds as many.
struct UnfinishedCounts {
    int64_t running = 0;
    int64_t waiting = 0;  // held ones included
    int64_t held = 0;
    int64_t stuck = 0;

    static void members(auto& self, auto&& visit) {
        visit("Running", self.running);
        visit("Waiting", self.waiting);
        visit("Held", self.held);
        visit("Stuck", self.stuck);
    }
};

struct SearchResult {
    Listing<JobInfo> listing{};
    int64_t total = 0;
    bool isTotalExact = true;         // if not, there may be more
    std::optional<int64_t> sorted{};  // if only the newest that many were sorted
    UnfinishedCounts counts{};

    static void members(auto& self, auto&& visit) {
        Listing<JobInfo>::members(self.listing, visit);
        visit("Total", self.total);
        visit("Exact", self.isTotalExact);
        visit("Sorted", self.sorted);
        visit("Counts", self.counts);
    }
};

// How the whole site stood in the step that begins at `time`. The levels are absent if the scheduler could not be read.
// A minute's point is stored, so these names may never change.
struct HistoryPoint {
    Time time{};
    std::optional<double> cpus{};  // of the hosts that are up
    std::optional<double> usedCpus{};
    std::optional<double> gpus{};
    std::optional<double> usedGpus{};
    std::optional<double> running{};
    std::optional<double> waiting{};
    std::optional<double> meanWait{};  // seconds so far, of the jobs that wait in the scheduler
    std::optional<double> longestWait{};
    int64_t succeeded = 0;  // gridgate's jobs that ended in the step
    int64_t failed = 0;
    int64_t cancelled = 0;

    static void members(auto& self, auto&& visit) {
        visit("Time", self.time);
        visit("Cpus", self.cpus);
        visit("UsedCpus", self.usedCpus);
        visit("Gpus", self.gpus);
        visit("UsedGpus", self.usedGpus);
        visit("Running", self.running);
        visit("Waiting", self.waiting);
        visit("MeanWait", self.meanWait);
        visit("LongestWait", self.longestWait);
        visit("Succeeded", self.succeeded);
        visit("Failed", self.failed);
        visit("Cancelled", self.cancelled);
    }
};

// A step in which the service was not running has no point.
struct SiteHistory {
    Time since{};
    Time until{};
    Seconds step{};
    std::vector<HistoryPoint> points{};

    static void members(auto& self, auto&& visit) {
        visit("Since", self.since);
        visit("Until", self.until);
        visit("Step", self.step);
        visit("Points", self.points);
    }
};

// What one person has used for one VO.
struct UsageTotal {
    std::string identity{};
    std::string vo{};
    int64_t jobs = 0;
    Seconds allocatedCpuTime{};
    Seconds allocatedGpuTime{};

    static void members(auto& self, auto&& visit) {
        visit("Identity", self.identity);
        visit("Vo", self.vo);
        visit("Jobs", self.jobs);
        visit("AllocatedCpuTime", self.allocatedCpuTime);
        visit("AllocatedGpuTime", self.allocatedGpuTime);
    }
};

struct UsageTotals {
    Time since{};
    std::vector<UsageTotal> totals{};

    static void members(auto& self, auto&& visit) {
        visit("Since", self.since);
        visit("Totals", self.totals);
    }
};

// What a caller has shown.
struct Proof {
    std::string certificates{};  // as in Peer
    Secrets secrets{};
};

// What a browser is given in place of its user's credentials. A link serves once, to get a session.
GRIDGATE_NAMED_ENUM(TicketKind, Link, Session)

struct Ticket {
    std::string text{};
    Time expires{};

    static void members(auto& self, auto&& visit) {
        visit("Ticket", self.text);
        visit("Expires", self.expires);
    }
};

}  // namespace gridgate
