#include "service/views/change_feed.h"

#include <unordered_set>

namespace gridgate {
namespace {

constexpr int64_t kChangesInAPass = 2000;
constexpr size_t kMostQueued = 20'000;  // shared with other listeners, so this may be large

// A listener that is behind gets news that no other shares. Each gets less at a time when there are many listeners.
size_t helpingAmong(int64_t listeners) {
    return std::clamp<int64_t>(20'000 / std::max<int64_t>(listeners, 1), 64, 1000);
}
constexpr Milliseconds kTimeForTheHungry(10);

class MarksOfNews {
public:
    explicit MarksOfNews(const std::vector<JobNewsPtr>& all) {
        for (const JobNewsPtr& news : all) {
            hasRemoval_ = hasRemoval_ || news->isRemoval;
            for (const size_t mark : marksOf(news->job)) marks_.insert(mark);
        }
    }

    bool mayConcern(const Marks& wanted) const {
        return hasRemoval_ || wanted.empty() ||
               std::ranges::any_of(wanted, [&](size_t mark) { return marks_.contains(mark); });
    }

private:
    std::unordered_set<size_t> marks_;
    bool hasRemoval_ = false;
};

}  // namespace

ChangeFeed::Subscription::Subscription(ChangeFeed& feed, const Caller& viewer, std::optional<Cursor> from,
                                       Matcher<JobInfo> isWanted, Marks marks)
    : feed_(feed), listener_(std::make_shared<Listener>(Listener{viewer, std::move(isWanted), std::move(marks)})) {
    const Lock lock(feed.mutex_);
    int64_t& own = feed.countByIdentity_[viewer.identity];
    if (const std::optional<int64_t> most = feed.limits_.listenersPerUser.get(); most && own >= *most)
        fail(ErrorKind::LimitReached, "you have {} already (limits.listeners_per_user); close one",
             counted(own, "listener"));
    feed.listeners_[viewOf(viewer)].insert(listener_);
    ++own;

    // The count rises first, so that whatever settles after this wakes the feed.
    const bool isOnlyOne = ++feed.count_ == 1;
    const int64_t settled = feed.revisions_.settled();
    if (isOnlyOne) feed.position_ = settled;
    listener_->cursor = from.value_or(Cursor{settled});
    listener_->isBehind = listener_->cursor.position < feed.position_;
    feed.noteIfHungry(listener_);
}

ChangeFeed::Subscription::~Subscription() {
    const Lock lock(feed_.mutex_);
    listener_->hasEnded = true;
    listener_->wake = [] {};
    const auto others = feed_.listeners_.find(viewOf(listener_->viewer));
    others->second.erase(listener_);
    if (others->second.empty()) feed_.listeners_.erase(others);
    if (--feed_.countByIdentity_[listener_->viewer.identity] == 0)
        feed_.countByIdentity_.erase(listener_->viewer.identity);
    --feed_.count_;
}

void ChangeFeed::Subscription::whenThereIsNews(std::function<void()> wake) {
    const Lock lock(feed_.mutex_);
    listener_->wake = std::move(wake);
}

std::vector<JobNewsPtr> ChangeFeed::Subscription::take(size_t most) {
    Listener& own = *listener_;
    std::vector<JobNewsPtr> taken;
    const Lock lock(feed_.mutex_);
    while (!own.batches.empty() && taken.size() < most) {
        const Batch& batch = *own.batches.front();
        for (; own.taken < batch.news.size() && taken.size() < most; ++own.taken) {
            const JobNewsPtr& news = batch.news[own.taken];
            if (news->revision <= own.cursor.position) continue;
            own.cursor.position = news->revision;
            if (news->isRemoval || own.isWanted(news->job)) taken.push_back(news);
        }
        if (own.taken < batch.news.size()) break;
        own.cursor.position = std::max(own.cursor.position, batch.upTo);
        own.queued -= std::exchange(own.taken, 0);
        own.batches.pop_front();
    }
    if (own.batches.empty() && !own.isBehind) own.cursor.position = std::max(own.cursor.position, feed_.position_);
    feed_.noteIfHungry(listener_);
    return taken;
}

std::string ChangeFeed::Subscription::cursor() const {
    const Lock lock(feed_.mutex_);
    return feed_.changes_.textOf(listener_->cursor);
}

bool ChangeFeed::Subscription::hasEnded() const {
    const Lock lock(feed_.mutex_);
    return listener_->hasEnded;
}

ChangeFeed::ChangeFeed(const Limits& limits, const JobTable& jobs, const JobChanges& changes)
    : limits_(limits), revisions_(jobs.revisions()), changes_(changes) {
    jobs.revisions().whenSettled([this] {
        if (count_ > 0) task_.wake();
    });
}

ChangeFeed::View ChangeFeed::viewOf(const Caller& viewer) {
    return viewer.seesAll() ? View() : View(viewer.identity, viewer.account);
}

void ChangeFeed::endAll() {
    endWhere([](const Caller&) { return true; });
}

void ChangeFeed::endThoseOf(const std::string& identity) {
    endWhere([&](const Caller& viewer) { return viewer.identity == identity; });
}

void ChangeFeed::endWhere(const std::function<bool(const Caller&)>& isMeant) {
    const Lock lock(mutex_);
    for (const auto& [view, listeners] : listeners_) {
        for (const std::shared_ptr<Listener>& listener : listeners) {
            if (!isMeant(listener->viewer)) continue;
            listener->hasEnded = true;
            listener->wake();
        }
    }
}

void ChangeFeed::step() {
    if (count_ == 0) return;
    if (passOnChanges()) task_.wake();
    feedHungry();
}

// True if there are more.
bool ChangeFeed::passOnChanges() {
    const int64_t settled = revisions_.settled();
    Lock lock(mutex_);
    const int64_t from = position_;
    lock.unlock();
    if (from >= settled) return false;

    // Who is listening is looked up only afterwards, under the mutex, so that nobody can join in between and miss
    // these.
    std::vector<std::pair<std::string, JobNewsPtr>> read;  // with each one's owner
    const auto take = [&](const JobChanges::Change& change) {
        if (change.revision > settled || std::ssize(read) == kChangesInAPass) return false;
        read.emplace_back(change.owner,
                          std::make_shared<const JobNews>(change.revision, changes_.textOf({change.revision}),
                                                          change.isRemoval, change.info()));
        return true;
    };
    const int64_t reached = std::min(settled, changes_.read(Caller::theService(), {from}, kChangesInAPass, take));

    Batch all{.upTo = reached};
    std::unordered_map<std::string_view, std::vector<JobNewsPtr>> byOwner;
    for (const auto& [owner, news] : read) {
        all.news.push_back(news);
        byOwner[owner].push_back(news);
    }
    const auto batchOf = [&](const Caller& viewer) {
        Batch batch{viewer.seesAll() ? all.news : std::vector<JobNewsPtr>(), reached};
        for (const std::string* name : {&viewer.identity, &viewer.account}) {
            const auto own = viewer.seesAll() || name->empty() ? byOwner.end() : byOwner.find(*name);
            if (own != byOwner.end()) batch.news.insert(batch.news.end(), own->second.begin(), own->second.end());
        }
        std::ranges::sort(batch.news, {}, &JobNews::revision);
        return batch;
    };

    const MarksOfNews marks(all.news);

    lock.lock();
    for (const auto& [view, listeners] : listeners_) {
        Batch batch = batchOf((*listeners.begin())->viewer);
        if (batch.news.empty()) continue;
        const auto shared = std::make_shared<const Batch>(std::move(batch));
        for (const std::shared_ptr<Listener>& listener : listeners) {
            if (marks.mayConcern(listener->marks)) deliver(listener, shared);
        }
    }
    position_ = std::max(position_, reached);
    return reached < settled;
}

void ChangeFeed::deliver(const std::shared_ptr<Listener>& listener, const std::shared_ptr<const Batch>& batch) {
    if (listener->isBehind) return;
    if (listener->queued + batch->news.size() > kMostQueued) {
        listener->batches.clear();
        listener->taken = listener->queued = 0;
        listener->isBehind = true;
    } else {
        listener->batches.push_back(batch);
        listener->queued += batch->news.size();
    }
    listener->wake();
}

void ChangeFeed::noteIfHungry(const std::shared_ptr<Listener>& listener) {
    if (!listener->isBehind || !listener->batches.empty() || std::exchange(listener->isHungry, true)) return;
    hungry_.push_back(listener);
    task_.wake();
}

ChangeFeed::Batch ChangeFeed::batchFor(const Listener& listener, const Cursor& from, int64_t upTo) const {
    Batch batch;
    int64_t seen = 0;
    const size_t helping = helpingAmong(count_);
    const auto take = [&](const JobChanges::Change& change) {
        if (change.revision > upTo || batch.news.size() == helping || ++seen > kChangesInAPass) return false;
        JobInfo job = change.info();
        if (!change.isRemoval && !listener.isWanted(job)) return true;
        batch.news.push_back(std::make_shared<const JobNews>(
            change.revision, changes_.textOf({change.revision, from.began}), change.isRemoval, std::move(job)));
        return true;
    };
    batch.upTo = std::min(upTo, changes_.read(listener.viewer, from, static_cast<int64_t>(helping), take));
    return batch;
}

// Only for a short while, so that live listeners never wait long for those that are behind.
void ChangeFeed::feedHungry() {
    const auto end = std::chrono::steady_clock::now() + kTimeForTheHungry;
    Lock lock(mutex_);
    while (!hungry_.empty() && std::chrono::steady_clock::now() < end) {
        const std::shared_ptr<Listener> listener = std::move(hungry_.front());
        hungry_.pop_front();
        if (listener->hasEnded) continue;
        const Cursor from = listener->cursor;
        const int64_t upTo = position_;
        lock.unlock();
        std::shared_ptr<const Batch> batch;
        try {
            batch = std::make_shared<const Batch>(batchFor(*listener, from, upTo));
        } catch (const std::exception& error) {
            log::info("a listener of {} is sent away: {}", listener->viewer.identity, error.what());
        }
        lock.lock();
        listener->isHungry = false;
        if (batch) {
            listener->batches.push_back(batch);
            listener->queued += batch->news.size();
            listener->isBehind = batch->upTo < position_;
        } else {
            listener->hasEnded = true;
        }
        listener->wake();
    }
    if (!hungry_.empty()) task_.wake();
}

}  // namespace gridgate
