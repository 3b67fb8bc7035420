// One change to the list of jobs, as a listener gets it. Many listeners share one, so it is made into text only once.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "service/records/caller.h"

namespace gridgate {

class JobNews {
public:
    JobNews(int64_t revision, std::string cursor, bool isRemoval, JobInfo job)
        : revision(revision), cursor(std::move(cursor)), isRemoval(isRemoval), job(std::move(job)) {}

    // The job as the viewer is shown it, in one line of JSON. Any thread may ask.
    const std::string& jsonFor(const Caller& viewer) const;

    const int64_t revision;
    const std::string cursor;  // for a listener that has had this change and all before it
    const bool isRemoval;
    const JobInfo job;  // of a removed job, only its id and a status

private:
    struct Text {
        std::once_flag rendering;
        std::string json;
    };

    mutable std::array<Text, 2> texts_;  // without the identity, and with it
};

using JobNewsPtr = std::shared_ptr<const JobNews>;

}  // namespace gridgate
