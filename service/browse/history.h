// The site's figures for each minute of the last week. They are stored, and are served from memory. Threads may share
// it.
#pragma once

#include "service/cluster/cluster.h"
#include "service/jobs/job_table.h"
#include "service/records/browsing.h"

namespace gridgate {

// Of a span that is named "hour", "day" or "week"; no name means a day. Throws an Invalid Error for any other.
Seconds lengthOfSpan(std::string_view name);

class History {
public:
    History(const Settings& settings, const TimeSource& clock, Store& store, JobTable& jobs, const Cluster& cluster);

    // In steps of a minute, ten minutes or an hour. Levels are averaged over a step, and endings are added up.
    SiteHistory over(std::string_view span) const;

    // It reads the levels every few seconds. It stores a minute when that begins, when a job ends in it, and when it is
    // over.
    PeriodicTask& task() { return task_; }

    // Stores all that has not been stored yet, with the latest reading. It does not throw.
    void flush();

private:
    void step();
    void storeWhatIsDue();
    void noteEndings(const std::vector<JobPtr>& jobs);
    HistoryPoint& current() REQUIRES(mutex_);

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    const JobTable& jobs_;
    const Cluster& cluster_;

    mutable Mutex mutex_;
    std::map<Time, HistoryPoint> minutes_ GUARDED_BY(mutex_);
    std::set<Time> unstored_ GUARDED_BY(mutex_);
    PeriodicTask task_;
};

}  // namespace gridgate
