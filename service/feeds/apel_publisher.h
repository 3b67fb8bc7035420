// Hands usage records to APEL, through the folder that its sender, SSM, empties. Threads may share it.
//
// SSM removes a message as soon as it has sent it, so the folder cannot tell what has been written. Each message is
// therefore made in three steps: a draft is written where SSM does not look; one commit marks its records as published
// and names the draft; and the draft is renamed into SSM's queue. After a crash, a draft is renamed if the store names
// it, and removed if not. So each job is in exactly one message.
#pragma once

#include "config/settings.h"
#include "service/store/store.h"
#include "system/periodic_task.h"

namespace gridgate::feeds {

AccountedSite accountedSiteOf(const Settings& settings);

class ApelPublisher {
public:
    ApelPublisher(const Settings& settings, const TimeSource& clock, Store& store);

    // When it last had nothing left to write, or else when it started. Nothing if the site does not publish.
    std::optional<Time> lastCaughtUp() const;

    PeriodicTask& task() { return task_; }

private:
    void step();
    void publishJobs(const std::vector<JobUsage>& records);
    void publishTotals(const std::string& month);
    void publish(const std::string& message, const std::vector<JobUsage>& records,
                 std::map<std::string, std::string> values);
    void settleDrafts();

    const ApelSettings& settings_;
    const AccountedSite site_;
    const TimeSource& clock_;
    Store& store_;
    std::atomic<Time> caughtUp_;
    PeriodicTask task_;
};

}  // namespace gridgate::feeds
