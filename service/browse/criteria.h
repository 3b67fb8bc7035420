// What a search asks of a job. Private to this folder.
//
// Words of the search's text that name a state or a diagnosis mean that, as do "waiting" and "stuck". Any other word,
// and one in quotation marks, must be found in the job's ids, name, account, queue, hosts, reservation, labels, VO or
// diagnosis, in either case of ASCII.
#pragma once

#include "service/health/checker.h"
#include "service/records/browsing.h"
#include "service/views/info_filter.h"

namespace gridgate {

class Criteria {
public:
    // Throws an Invalid Error for a bad query.
    Criteria(const SearchQuery& query, const Caller& viewer);

    // `standing` is from the last examination, and null for a job that had none.
    bool admit(const JobInfo& job, const health::Standing* standing) const;

    // The part of that in which the jobs of one shelf are alike, and whether that is all of it.
    bool admitKind(const JobInfo& job, const health::Standing* standing) const;
    bool areOnlyOfKind() const;

    bool admitAll() const;
    bool admitEnded() const { return !storeSearch.outcomes || !storeSearch.outcomes->empty(); }

    // Whether every ended job that storeSearch finds is admitted.
    bool areExactForEnded() const { return areOnlyOfKind() && kind_.queues.empty() && kind_.owners.empty(); }

    JobSearch storeSearch;

private:
    void addWords(const Strings& all, InfoFilter& filter);
    bool addName(const std::string& name, InfoFilter& filter);

    bool seesIdentities_;
    InfoFilter kind_;
    InfoFilter rest_;
    Matcher<JobInfo> matchesKind_;
    Matcher<JobInfo> matchesRest_;
    std::set<Diagnosis> diagnoses_;
    bool isStuck_;
    std::string dependsOn_;
    Strings words_;
};

}  // namespace gridgate
