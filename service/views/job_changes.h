// The changes to the list of jobs, in the order of their revisions. Only a job's last change is known, so a job that
// has changed twice comes once. Threads may share it.
#pragma once

#include "service/views/job_listing.h"

namespace gridgate {

// How far a client has followed the changes.
struct Cursor {
    int64_t position = 0;  // the client has every job that last changed at or before this revision
    int64_t began = 0;     // when it fetched its first page; it needs no word of what had gone by then

    int64_t removalsAfter() const { return std::max(position, began); }
};

class JobChanges {
public:
    // It is valid only while it is being visited.
    struct Change {
        int64_t revision;
        const std::string& owner;  // an activity's identity, or the account of a job from outside gridgate
        bool isRemoval;
        std::function<JobInfo()> info;  // of a removed job, only its id and a status
    };

    JobChanges(Store& store, const JobTable& jobs, const Cluster& cluster, const JobLister& lister)
        : store_(store), jobs_(jobs), cluster_(cluster), lister_(lister) {}

    // Empty text gives a cursor before the first job. Throws a BadCursor Error for one that cannot be honoured.
    Cursor cursorFrom(std::string_view text) const;
    std::string textOf(const Cursor& cursor) const;

    // Visits the changes that the viewer may see, until `take` gives false, or `mostRemovals` removals have been taken.
    // Gives the revision up to which all were taken, which is INT64_MAX if there are no more. A caller must not move a
    // cursor past what Revisions::settled() was before the call.
    // Activities that `filter` rules out may be left out, unless they have changed since the cursor began.
    int64_t read(const Caller& viewer, const Cursor& from, int64_t mostRemovals,
                 const std::function<bool(const Change&)>& take, const InfoFilter& filter = {}) const;

    // One page of the jobs in the order of their last change, so that paging and following changes are one thing. The
    // listing's time and staleness are left to the caller.
    JobPage page(const Caller& viewer, const InfoFilter& filter, const Paging& paging) const;

private:
    void checkRemovalsAreKnown(const Cursor& cursor) const;

    Store& store_;
    const JobTable& jobs_;
    const Cluster& cluster_;
    const JobLister& lister_;
};

}  // namespace gridgate
