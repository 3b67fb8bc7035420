// Looks into the jobs that a poll has left in doubt. It asks the scheduler for each by its id, as its owner, and then
// reads its folder. All of that is done by the pools, so it holds up neither the next poll nor any other job.
// Threads may share it.
#pragma once

#include "service/core/inquiry.h"

namespace gridgate {

class Concluder {
public:
    Concluder(const Context& context, Canceller& canceller) : context_(context), canceller_(canceller) {}

    // All that one poll has left in doubt. A job that is being looked into already is passed over.
    void lookInto(std::vector<Finding> findings);

    // Stores what has been found out. For one thread.
    void storeResults();

    // Adds the jobs that are alive although only their owners can list them.
    void addHiddenJobs(std::unordered_map<std::string, JobInfo>& listed) const;

    Troubles troubles() const;

private:
    struct Case {
        bool isOpen = false;
        bool isCurrent = true;   // the latest poll has left it in doubt too
        bool isUnasked = false;  // the latest look-up has failed
        Dossier dossier{};
        std::optional<JobInfo> hidden{};
    };

    void askScheduler(std::vector<Finding>& findings);
    void askAccounting(const std::vector<Finding*>& findings, const std::string& asAccount);
    void readFolder(const Finding& finding);
    void close(const JobPtr& job, std::optional<JobEvent> event);

    const Context& context_;
    Canceller& canceller_;

    mutable std::mutex mutex_;
    std::unordered_map<std::string, Case> cases_;  // by activity id
    std::vector<JobChange> results_;
};

}  // namespace gridgate
