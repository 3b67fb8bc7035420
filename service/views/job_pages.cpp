// JobLister::page().
#include <deque>
#include <unordered_set>

#include "model/error.h"
#include "service/views/job_listing.h"

namespace gridgate {
namespace {

constexpr int64_t kLargestPage = 10'000;

struct Cursor {
    int64_t position = 0;  // the client has every job that last changed at or before this revision
    int64_t began = 0;     // when it fetched its first page; it needs no word of what had gone by then

    int64_t removalsAfter() const { return std::max(position, began); }
    std::string text(const std::string& store) const {
        return fmt::format("{}.{}.{}", store, position, removalsAfter() - position);
    }
};

Cursor cursorFrom(std::string_view text, const std::string& store, int64_t settled) {
    if (text.empty()) return {0, settled};
    const std::vector<std::string_view> parts = split(text, ".");
    const int64_t position = parts.size() == 3 ? parseNumber(parts[1]).value_or(-1) : -1;
    const int64_t gap = parseNumber(parts.back()).value_or(-1);
    const bool isPossible = position >= 0 && gap >= 0 && gap <= settled - position;
    if (parts.front() != store || !isPossible) {
        failElement(ErrorKind::Invalid, "ChangedSince",
                    "\"{}\" is not a Cursor from this service; start with an empty one", excerpt(text));
    }
    return {position, position + gap};
}

// A change to the list. Exactly one of its three pointers is set.
struct ListChange {
    int64_t revision;
    JobPtr activity{};
    const OutsideJob* outside = nullptr;
    const RemovedJob* removed = nullptr;
};

// The changes after a position, in order. Activities are fetched a few at a time, so a page costs only what it reads.
class ChangeReader {
public:
    ChangeReader(const JobTable& jobs, const Caller& viewer, int64_t position, std::vector<ListChange> others)
        : jobs_(jobs), viewer_(viewer), position_(position), others_(std::move(others)) {
        std::ranges::make_heap(others_, std::greater(), &ListChange::revision);
    }

    std::optional<ListChange> next() {
        fetchActivities();
        if (!activities_.empty() && (others_.empty() || activities_.front()->revision < others_.front().revision)) {
            ListChange change{activities_.front()->revision, activities_.front()};
            activities_.pop_front();
            return change;
        }
        if (others_.empty()) return std::nullopt;
        std::ranges::pop_heap(others_, std::greater(), &ListChange::revision);
        ListChange change = std::move(others_.back());
        others_.pop_back();
        return change;
    }

private:
    // One that changes meanwhile would come twice, and is left for the next page.
    void fetchActivities() {
        constexpr size_t kAtOnce = 500;
        while (activities_.empty() && !isAtEnd_) {
            const std::vector<JobPtr> some = jobs_.changedAfter(position_, kAtOnce);
            isAtEnd_ = some.size() < kAtOnce;
            for (const JobPtr& job : some) {
                position_ = job->revision;
                if (viewer_.sees(*job) && fetched_.insert(job->sequence).second) activities_.push_back(job);
            }
        }
    }

    const JobTable& jobs_;
    const Caller& viewer_;
    int64_t position_;
    bool isAtEnd_ = false;
    std::deque<JobPtr> activities_;
    std::unordered_set<int64_t> fetched_;  // their sequence numbers
    std::vector<ListChange> others_;       // a heap, with the earliest on top
};

std::vector<ListChange> outsideChangesAfter(int64_t position, const Snapshot& snapshot, const Caller& viewer) {
    std::vector<ListChange> changes;
    for (const OutsideJob& job : snapshot.jobs.value->others) {
        if (job.revision > position && viewer.seesOutside(job.info))
            changes.push_back({.revision = job.revision, .outside = &job});
    }
    return changes;
}

RemovedJob asRemoved(const JobInfo& job) {
    return {job.activityId, job.activityId.empty() ? job.jobId : ""};
}

}  // namespace

JobPage JobLister::page(const Caller& viewer, const Matcher<JobInfo>& matches, const Paging& paging) const {
    const int64_t limit = std::min(paging.limit.value_or(kLargestPage), kLargestPage);
    if (limit < 1) failElement(ErrorKind::Invalid, "Limit", "is {}; it must be 1 or more", limit);

    // First, so that nothing at or below it can appear after the lists have been read.
    const int64_t settled = jobs_.revisions().settled();
    const Cursor from = cursorFrom(trim(paging.changedSince.value_or("")), store_.id(), settled);
    const std::shared_ptr<const Snapshot> snapshot = cluster_.snapshot();
    std::vector<ListChange> changes = outsideChangesAfter(from.position, *snapshot, viewer);
    const std::vector<Removal> removals = store_.removalsAfter(from.removalsAfter(), limit + 1, viewer);
    for (const Removal& removal : removals) changes.push_back({.revision = removal.revision, .removed = &removal.job});
    if (from.removalsAfter() < store_.removalsKnownAfter()) {
        failElement(ErrorKind::Invalid, "ChangedSince",
                    "is too old to tell what has been removed since; start with an empty one");
    }
    ChangeReader reader(jobs_, viewer, from.position, std::move(changes));

    JobPage page{.more = false};
    int64_t reached = settled;
    while (const std::optional<ListChange> next = reader.next()) {
        const ListChange& change = *next;
        if (std::ssize(page.listing.records) + std::ssize(page.removed) == limit) {
            page.more = true;
            reached = std::min(settled, change.revision - 1);
            break;
        }
        if (change.removed != nullptr) {
            page.removed.push_back(*change.removed);
            continue;
        }
        JobInfo job =
            change.activity ? liveInfoOf(*snapshot, *change.activity) : liveInfoOf(*snapshot, *change.outside);
        if (matches(job)) {
            page.listing.records.push_back(std::move(job));
        } else if (change.revision > from.began) {  // it may have matched before this change
            page.removed.push_back(asRemoved(job));
        }
    }
    page.cursor = Cursor{reached, from.began}.text(store_.id());
    return page;
}

}  // namespace gridgate
