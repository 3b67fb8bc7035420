// Finds out what has become of the jobs that a poll has left in doubt. Threads may share it.
//
// A job that the poll did not list is first asked for by its id, as its owner, and then in the scheduler's accounting.
// Next an Inquiry reads its folder. Both happen in pools, so they hold up neither the next poll nor another job. The
// concluder's own thread stores the results, each only if its job has not changed since the poll.
#pragma once

#include "service/track/inquiry.h"
#include "system/mutex.h"

namespace gridgate {

class Concluder {
public:
    Concluder(const Settings& settings, const TimeSource& clock, JobTable& jobs, Cluster& cluster, JobFolders& folders,
              const JobOutput& output, Canceller& canceller);

    // Takes all the jobs that one poll has left in doubt, and does not wait. A job that is being looked into already is
    // passed over.
    void lookInto(std::vector<SchedulerReport> reports);

    // Adds the jobs that are alive although only their owners can list them.
    void addHiddenJobs(std::unordered_map<std::string, JobInfo>& listed) const;

    // For /healthz: the jobs that the scheduler neither lists nor can be asked for.
    Troubles troubles() const;

    PeriodicTask& task() { return task_; }

private:
    struct Doubt {
        bool isOpen = false;     // it is being looked into
        bool isCurrent = true;   // the latest poll has left it in doubt too
        bool isUnasked = false;  // the latest look-up has failed
        InquiryState state{};
        std::optional<JobInfo> hidden{};  // if only its owner can list it
    };

    void askScheduler(std::vector<SchedulerReport>& reports);
    void askAccounting(const std::vector<SchedulerReport*>& reports, const std::string& asAccount);
    bool lacksCpuTime(const SchedulerReport& report) const;
    void addCpuTimes(std::vector<SchedulerReport> reports);
    void readFolder(const SchedulerReport& report);
    void close(const JobPtr& job, std::optional<JobEvent> event);
    void storeResults();

    const Settings& settings_;
    const TimeSource& clock_;
    JobTable& jobs_;
    Cluster& cluster_;
    JobFolders& folders_;
    const JobOutput& output_;
    Canceller& canceller_;

    mutable Mutex mutex_;
    std::unordered_map<std::string, Doubt> doubts_ GUARDED_BY(mutex_);  // by activity id
    std::vector<JobChange> results_ GUARDED_BY(mutex_);
    PeriodicTask task_{"concluding jobs", {.interval = Seconds(1)}, [this] { storeResults(); }};
};

}  // namespace gridgate
