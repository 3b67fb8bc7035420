#include "service/views/job_changes.h"

#include <unordered_set>

#include "model/error.h"
#include "service/jobs/job_walk.h"

namespace gridgate {
namespace {

constexpr int64_t kLargestPage = 10'000;

// A change as it is found. Exactly one of its three pointers is set.
struct Entry {
    int64_t revision;
    JobPtr activity{};
    const OutsideJob* outside = nullptr;
    const Removal* removal = nullptr;
};

// The changes after a position, in order. Activities are fetched a few at a time, so a page costs only what it reads.
class ChangeReader {
public:
    ChangeReader(const JobTable& jobs, const Caller& viewer, const InfoFilter& filter, const Cursor& from,
                 std::vector<Entry> others)
        : began_(from.began),
          later_(jobs, JobSearch::seenBy(viewer), JobOrder::Change, std::max(from.position, from.began)),
          others_(std::move(others)) {
        if (from.position < from.began)
            earlier_.emplace(jobs, searchFor(filter, viewer), JobOrder::Change, from.position);
        std::ranges::make_heap(others_, std::greater(), &Entry::revision);
    }

    std::optional<Entry> next() {
        if (!activity_) activity_ = nextActivity();
        if (activity_ && (others_.empty() || activity_->revision < others_.front().revision)) {
            const int64_t revision = activity_->revision;
            return Entry{revision, std::exchange(activity_, nullptr)};
        }
        if (others_.empty()) return std::nullopt;
        std::ranges::pop_heap(others_, std::greater(), &Entry::revision);
        Entry change = std::move(others_.back());
        others_.pop_back();
        return change;
    }

private:
    // One that changes meanwhile would come twice, and is left for the next page.
    JobPtr nextActivity() {
        while (true) {
            JobPtr job = earlier_ ? earlier_->next() : nullptr;
            if (!job || job->revision > began_) {
                earlier_.reset();
                job = later_.next();
            }
            if (!job || fetched_.insert(job->sequence).second) return job;
        }
    }

    const int64_t began_;
    std::optional<JobWalk> earlier_;  // the changes up to began_, of the jobs that the filter may let through
    JobWalk later_;
    JobPtr activity_;
    std::unordered_set<int64_t> fetched_;  // their sequence numbers
    std::vector<Entry> others_;            // a heap, with the earliest on top
};

std::vector<Entry> outsideChangesAfter(int64_t position, const Snapshot& snapshot, const Caller& viewer) {
    std::vector<Entry> changes;
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (job.revision > position && viewer.seesOutside(job.info))
            changes.push_back({.revision = job.revision, .outside = &job});
    }
    return changes;
}

JobInfo infoOfRemoved(const Removal& removal) {
    JobInfo info;
    info.activityId = removal.job.activityId;
    info.jobId = removal.job.jobId;
    info.outcome = removal.outcome;
    info.jobStatus = JobStatus::Done;
    return info;
}

RemovedJob asRemoved(const JobInfo& job) {
    return {job.activityId, job.activityId.empty() ? job.jobId : ""};
}

}  // namespace

Cursor JobChanges::cursorFrom(std::string_view text) const {
    const int64_t settled = jobs_.revisions().settled();
    text = trim(text);
    if (text.empty()) return {0, settled};
    const std::vector<std::string_view> parts = split(text, ".");
    const int64_t position = parts.size() == 3 ? parseNumber(parts[1]).value_or(-1) : -1;
    const int64_t gap = parseNumber(parts.back()).value_or(-1);
    const bool isPossible = position >= 0 && gap >= 0 && gap <= settled - position;
    if (parts.front() != store_.id() || !isPossible) {
        failElement(ErrorKind::BadCursor, "ChangedSince",
                    "\"{}\" is not a Cursor from this service; start with an empty one", excerpt(text));
    }
    const Cursor cursor{position, position + gap};
    checkRemovalsAreKnown(cursor);
    return cursor;
}

std::string JobChanges::textOf(const Cursor& cursor) const {
    return fmt::format("{}.{}.{}", store_.id(), cursor.position, cursor.removalsAfter() - cursor.position);
}

void JobChanges::checkRemovalsAreKnown(const Cursor& cursor) const {
    if (cursor.removalsAfter() >= store_.removalsKnownAfter()) return;
    failElement(ErrorKind::BadCursor, "ChangedSince",
                "is too old to tell what has been removed since; start with an empty one");
}

int64_t JobChanges::read(const Caller& viewer, const Cursor& from, int64_t mostRemovals,
                         const std::function<bool(const Change&)>& take, const InfoFilter& filter) const {
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    std::vector<Entry> entries = outsideChangesAfter(from.position, *snapshot, viewer);
    const std::vector<Removal> removals = store_.removalsAfter(from.removalsAfter(), mostRemovals + 1, viewer);
    checkRemovalsAreKnown(from);  // after they are read, since old ones may be forgotten at any time
    for (const Removal& removal : removals) entries.push_back({.revision = removal.revision, .removal = &removal});
    ChangeReader reader(jobs_, viewer, filter, from, std::move(entries));

    int64_t removalsLeft = mostRemovals;
    while (const std::optional<Entry> next = reader.next()) {
        const Entry& entry = *next;
        const auto info = [&] {
            return entry.activity             ? lister_.liveInfoOf(*snapshot, *entry.activity)
                   : entry.outside != nullptr ? JobLister::liveInfoOf(*snapshot, *entry.outside)
                                              : infoOfRemoved(*entry.removal);
        };
        const std::string& owner = entry.activity             ? entry.activity->owner
                                   : entry.outside != nullptr ? entry.outside->info.ownerName
                                                              : entry.removal->owner;
        const bool isRemoval = entry.removal != nullptr;
        if ((isRemoval && removalsLeft-- == 0) || !take({entry.revision, owner, isRemoval, std::ref(info)}))
            return entry.revision - 1;
    }
    return INT64_MAX;
}

JobPage JobChanges::page(const Caller& viewer, const InfoFilter& filter, const Paging& paging) const {
    const Matcher<JobInfo> matches = jobMatcher(filter);
    const Matcher<JobInfo> couldMatch = lastingJobMatcher(filter);
    const int64_t limit = std::min(paging.limit.value_or(kLargestPage), kLargestPage);
    if (limit < 1) failElement(ErrorKind::Invalid, "Limit", "is {}; it must be 1 or more", limit);

    const Cursor from = cursorFrom(paging.changedSince.value_or(""));
    // Before the lists are read, so that nothing at or below it can appear afterwards.
    const int64_t settled = jobs_.revisions().settled();
    JobPage page;
    const auto take = [&](const Change& change) {
        if (std::ssize(page.listing.records) + std::ssize(page.removed) == limit) return false;
        JobInfo job = change.info();
        if (!change.isRemoval && matches(job)) {
            page.listing.records.push_back(viewer.shown(std::move(job)));
        } else if (change.isRemoval || (change.revision > from.began && couldMatch(job))) {
            page.removed.push_back(asRemoved(job));  // it may have matched before this change
        }
        return true;
    };
    const int64_t reached = read(viewer, from, limit, take, filter);
    page.more = reached != INT64_MAX;
    page.cursor = textOf({std::min(reached, settled), from.began});
    return page;
}

}  // namespace gridgate
