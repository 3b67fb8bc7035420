#include "service/browse/job_finder.h"

#include "service/browse/criteria.h"
#include "service/jobs/job_walk.h"

namespace gridgate {
namespace {

GRIDGATE_NAMED_ENUM(SortKey, Submitted, Name, Owner, Queue, State)

constexpr int64_t kUsualPage = 25;
constexpr int64_t kLargestSearchPage = 1000;
constexpr int64_t kDeepestOffset = 20'000;
constexpr int64_t kMostCountedOneByOne = 2000;
constexpr int64_t kMostCountedByIndex = 100'000;
constexpr int64_t kMostSorted = 10'000;
constexpr int64_t kMostRead = 50'000;

}  // namespace

// Exactly one of the two pointers is set.
struct JobFinder::Hit {
    JobPtr activity{};
    const OutsideJob* outside = nullptr;

    auto arrival() const {
        return activity ? std::pair(activity->accepted, activity->sequence)
                        : std::pair(outside->info.submissionTime.value_or(Time{}), int64_t{0});
    }

    std::string textFor(SortKey key) const {
        const JobInfo job = activity ? infoOf(*activity) : outside->info;
        const std::string& state = job.outcome    ? nameOf(*job.outcome)
                                   : job.subState ? nameOf(*job.subState)
                                                  : nameOf(job.jobStatus);
        return lowerCase(key == SortKey::Name    ? job.jobName
                         : key == SortKey::Owner ? job.ownerName
                         : key == SortKey::Queue ? job.queueName
                                                 : state);
    }
};

namespace {

// The order of arrival is kept among those that are alike.
template <class Hit>
void sortBy(SortKey key, bool isAscending, std::vector<Hit>& hits) {
    std::vector<std::pair<std::string, Hit>> keyed;
    keyed.reserve(hits.size());
    for (Hit& hit : hits) keyed.emplace_back(hit.textFor(key), hit);
    std::ranges::stable_sort(keyed, [&](const auto& left, const auto& right) {
        return isAscending ? left.first < right.first : left.first > right.first;
    });
    std::ranges::transform(keyed, hits.begin(), [](const auto& each) { return each.second; });
}

int64_t within(std::string_view name, std::optional<int64_t> given, int64_t usual, int64_t most) {
    if (given && (*given < 0 || *given > most))
        failElement(ErrorKind::Invalid, name, "is {}; it must be from 0 to {}, so narrow the search", *given, most);
    return given.value_or(usual);
}

}  // namespace

class JobFinder::Search {
public:
    Search(const JobFinder& finder, const SearchQuery& query, const Caller& viewer)
        : finder_(finder), query_(query), viewer_(viewer), criteria_(query, viewer) {}

    SearchResult run() {
        const int64_t offset = within("Offset", query_.offset, 0, kDeepestOffset);
        const int64_t end = offset + within("Limit", query_.limit, kUsualPage, kLargestSearchPage);
        const std::optional<SortKey> key = query_.sort.empty() ? SortKey::Submitted : parseName<SortKey>(query_.sort);
        if (!key)
            failElement(ErrorKind::Invalid, "Sort", "is \"{}\"; use one of: {}", excerpt(query_.sort),
                        join(namesOf(SortKey{}), ", "));
        const bool isByArrival = key == SortKey::Submitted;
        const bool isOldestFirst = isByArrival && query_.isAscending;

        lookAtOutsideJobs();
        lookAtUnfinishedJobs();
        if (criteria_.admitEnded() || mayBeOnDisk_) {
            const bool hasTotal = countWithoutReading();
            readFromStore(!isByArrival ? kMostSorted
                          : hasTotal   ? end
                                       : std::max(end + 1, kMostCountedOneByOne),
                          isOldestFirst, hasTotal);
        } else {
            std::ranges::move(inMemory_, std::back_inserter(hits_));
            result_.total = std::ssize(hits_);
        }

        std::ranges::stable_sort(hits_, [&](const Hit& left, const Hit& right) {
            return isOldestFirst ? left.arrival() < right.arrival() : left.arrival() > right.arrival();
        });
        if (!isByArrival) sortBy(*key, query_.isAscending, hits_);
        if (!isByArrival && (std::ssize(hits_) < result_.total || !result_.isTotalExact))
            result_.sorted = std::ssize(hits_);
        for (int64_t i = offset; i < std::min(end, std::ssize(hits_)); ++i)
            result_.listing.records.push_back(shown(hits_[i]));
        result_.listing.timestamp = toTime(snapshot_->jobs.begun.value_or(finder_.clock_.now()));
        result_.listing.stale = finder_.cluster_.isStale(snapshot_->jobs);
        return std::move(result_);
    }

private:
    const health::Standing* standingOf(const Hit& hit) const {
        if (hit.outside != nullptr)
            return hit.outside->phase == Phase::Ended ? nullptr
                                                      : findings_->standingOf(outsideKey(hit.outside->info.jobId));
        return hit.activity->isEnded() ? nullptr : findings_->standingOf(*hit.activity);
    }

    void count(const JobInfo& job, const health::Standing* standing, int64_t number) {
        if (job.isSweep()) return;
        UnfinishedCounts& counts = result_.counts;
        if (job.jobStatus == JobStatus::Running) counts.running += number;
        if (job.jobStatus == JobStatus::Pending) counts.waiting += number;
        if (job.subState == SubState::Held) counts.held += number;
        if (standing != nullptr && standing->isStuck) counts.stuck += number;
    }

    void lookAtOutsideJobs() {
        for (const OutsideJob& job : snapshot_->jobs.value->others) {
            if (!viewer_.seesOutside(job.info)) continue;
            const Hit hit{.outside = &job};
            JobInfo info = job.info;
            if (job.phase == Phase::Held) info.subState = SubState::Held;
            count(info, standingOf(hit), 1);
            if (criteria_.admit(info, standingOf(hit))) hits_.push_back(hit);
        }
    }

    void lookAtUnfinishedJobs() {
        for (const auto& [job, number] : finder_.jobs_.unfinished()) {
            if (!viewer_.sees(*job)) continue;
            const JobInfo info = infoOf(*job);
            const health::Standing* standing = standingOf({job});
            count(info, standing, number);
            if (!criteria_.admitKind(info, standing)) continue;
            unfinishedOfKind_ += number;
            mayBeOnDisk_ = mayBeOnDisk_ || number > 1;
            if (criteria_.admit(info, standing)) inMemory_.push_back({job});
        }
    }

    // False if only reading the jobs would tell. The outside jobs must be the only hits so far.
    bool countWithoutReading() {
        result_.total = std::ssize(hits_);
        if (criteria_.admitAll() && viewer_.seesAll()) {
            result_.total += static_cast<int64_t>(finder_.jobs_.size());
        } else if (const JobPtr sweep = soleSweep()) {
            result_.total += sweep->size;
        } else if (criteria_.areOnlyOfKind() && !criteria_.admitEnded()) {
            result_.total += unfinishedOfKind_;
        } else if (criteria_.areExactForEnded()) {
            JobSearch ended = criteria_.storeSearch;
            ended.withActive = ended.withDormant = false;
            const int64_t found = JobWalk::count(finder_.jobs_, ended, kMostCountedByIndex);
            result_.total += unfinishedOfKind_ + found;
            result_.isTotalExact = found < kMostCountedByIndex;
        } else {
            return false;
        }
        return true;
    }

    // Null unless the query is for all the members of one sweep.
    JobPtr soleSweep() const {
        const Strings& sweeps = query_.filter.sweeps;
        SearchQuery rest = query_;
        rest.filter.sweeps.clear();
        if (sweeps.size() != 1 || !Criteria(rest, viewer_).admitAll()) return nullptr;
        return finder_.jobs_.findFor(viewer_, sweeps.front());
    }

    void readFromStore(int64_t wanted, bool isOldestFirst, bool hasTotal) {
        // A job can depend only on earlier ones.
        const JobPtr needed = isOldestFirst ? finder_.jobs_.find(query_.dependsOn) : nullptr;
        JobSearch search = criteria_.storeSearch;
        search.withDormant = search.withDormant && (mayBeOnDisk_ || !inMemory_.empty());
        JobWalk walk = isOldestFirst ? JobWalk(finder_.jobs_, search, JobOrder::Arrival, needed ? needed->sequence : 0)
                                     : JobWalk(finder_.jobs_, search, JobOrder::Newest, INT64_MAX);
        walk.expectFew();
        int64_t found = 0;
        bool isAtEnd = false;
        for (int64_t read = 0; found < wanted && read < kMostRead && !isAtEnd; ++read) {
            const Hit hit{walk.next()};
            isAtEnd = !hit.activity;
            if (isAtEnd || !criteria_.admit(infoOf(*hit.activity), standingOf(hit))) continue;
            hits_.push_back(hit);
            ++found;
        }
        if (hasTotal) return;
        result_.total += found;
        result_.isTotalExact = isAtEnd;
    }

    JobInfo shown(const Hit& hit) const {
        JobInfo job = hit.activity ? finder_.lister_.liveInfoOf(*snapshot_, *hit.activity)
                                   : JobLister::liveInfoOf(*snapshot_, *hit.outside);
        if (const health::Standing* standing = standingOf(hit))
            job.diagnosis = standing->diagnosis == Diagnosis::Healthy ? "" : nameOf(standing->diagnosis);
        return viewer_.shown(std::move(job));
    }

    const JobFinder& finder_;
    const SearchQuery& query_;
    const Caller& viewer_;
    const Criteria criteria_;
    const std::shared_ptr<const Snapshot> snapshot_ = finder_.cluster_.snapshot();
    const std::shared_ptr<const health::Findings> findings_ = finder_.checker_.findings();

    SearchResult result_;
    std::vector<Hit> hits_;
    std::vector<Hit> inMemory_;     // the unfinished activities that are admitted
    int64_t unfinishedOfKind_ = 0;  // with those that are only on disk
    bool mayBeOnDisk_ = false;
};

SearchResult JobFinder::find(const SearchQuery& query, const Caller& viewer) const {
    return Search(*this, query, viewer).run();
}

}  // namespace gridgate
