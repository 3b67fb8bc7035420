// Searches, counts, sorts and pages the jobs that a caller may see. Threads may share it.
//
// No search reads more than a bounded number of jobs. The unfinished ones are counted from memory, where one job stands
// for the rest of its shelf. So the totals by state and by diagnosis are exact, and agree with the health summary's.
#pragma once

#include "service/health/checker.h"
#include "service/records/browsing.h"

namespace gridgate {

class JobFinder {
public:
    JobFinder(const TimeSource& clock, const JobTable& jobs, const Cluster& cluster, const JobLister& lister,
              const health::Checker& checker)
        : clock_(clock), jobs_(jobs), cluster_(cluster), lister_(lister), checker_(checker) {}

    // Throws an Invalid Error for a bad query.
    SearchResult find(const SearchQuery& query, const Caller& viewer) const;

private:
    struct Hit;
    class Search;

    const TimeSource& clock_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const JobLister& lister_;
    const health::Checker& checker_;
};

}  // namespace gridgate
