// Goes through the jobs that a search finds, and has only a few of them in memory at a time. For one thread at a time.
//
// It holds no lock between calls, so it is no snapshot: a job is given as it is when the walk comes to it. In the order
// of change, a job that has changed since it was found is left out, since it has a later place now.
#pragma once

#include "service/jobs/job_table.h"

namespace gridgate {

class JobWalk {
public:
    // `after` is a sequence number or a revision.
    JobWalk(const JobTable& jobs, JobSearch search, JobOrder order = JobOrder::Arrival, int64_t after = 0);

    // For when the store is cut off: the jobs in memory that the viewer may see, in order of arrival. Throws an
    // Unavailable Error if that would leave out an unfinished job, or with `needsAll` any job.
    static JobWalk inMemory(const JobTable& jobs, const Caller& viewer, bool needsAll);

    // How many jobs the search finds, up to `most`. It reads none of them.
    static int64_t count(const JobTable& jobs, const JobSearch& search, int64_t most);

    // For a caller who will probably stop early. Only before next().
    void expectFew() { placesAtOnce_ = 2048; }

    // Null at the end. Throws Error if the store fails.
    JobPtr next();

    // All that are left, for a search that finds few.
    std::vector<JobPtr> rest();

private:
    bool readMore();

    const JobTable& table_;
    const JobSearch search_;
    const JobOrder order_;
    int64_t after_;
    int64_t placesAtOnce_;
    size_t jobsAtOnce_ = 16;
    bool hasLastPlaces_ = false;
    std::vector<JobPlace> places_;
    size_t nextPlace_ = 0;
    std::deque<JobPtr> jobs_;
};

}  // namespace gridgate
