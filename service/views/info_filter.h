// Which Info records a filter lets through.
#pragma once

#include <functional>

#include "model/info.h"
#include "service/store/job_search.h"

namespace gridgate {

template <class Info>
using Matcher = std::function<bool(const Info&)>;

// Each throws Error for a filter that its records have nothing to match with, and for a state that they cannot have.
Matcher<HostInfo> hostMatcher(const InfoFilter& filter);
Matcher<JobInfo> jobMatcher(const InfoFilter& filter);
Matcher<QueueInfo> queueMatcher(const InfoFilter& filter);
Matcher<ReservationInfo> reservationMatcher(const InfoFilter& filter);

// Only the filters on what never changes about a job. A job that fails these has never passed jobMatcher(), and never
// will.
Matcher<JobInfo> lastingJobMatcher(const InfoFilter& filter);

// A search that finds at least the activities that the viewer may see and jobMatcher() lets through.
JobSearch searchFor(const InfoFilter& filter, const Caller& viewer);

// Hashes of a job's ids and labels, by which most listeners can be passed over without trying their filters. A job that
// passes either matcher has one of the filter's marks, unless the filter has none.
using Marks = std::vector<size_t>;
Marks marksOf(const JobInfo& job);
Marks marksOf(const InfoFilter& filter);

}  // namespace gridgate
