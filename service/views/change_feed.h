// Tells listeners of changes to the jobs as they happen. Threads may share it.
//
// The feed has one thread, which is woken when changes have become visible, and sleeps while nobody listens. It reads
// each change once, and puts it in a batch that all listeners with the same view share. So a listener costs nothing
// until one of its own jobs changes, and the writer of a change never waits for a listener.
//
// A listener is either live or behind. One that starts from an old cursor is behind, as is one that takes its news too
// slowly. It then gets no batches, and the feed reads a few changes for it from its own cursor whenever it has taken
// the last. Once it has reached the others it is live again. So a listener misses nothing, and holds little memory.
#pragma once

#include <deque>

#include "service/records/job_news.h"
#include "service/views/job_changes.h"

namespace gridgate {

class ChangeFeed {
    struct Listener;

public:
    // One listener, which lasts as long as this object. None of its functions waits for the store.
    class Subscription {
    public:
        // Without a cursor it starts from now. Removals pass whatever `isWanted` says. `marks` are those of the filter
        // that `isWanted` stands for. Throws a LimitReached Error at limits.listeners_per_user.
        Subscription(ChangeFeed& feed, const Caller& viewer, std::optional<Cursor> from, Matcher<JobInfo> isWanted,
                     Marks marks);
        Subscription(const Subscription&) = delete;
        ~Subscription();

        // `wake` is called on any thread when take() may have more, and never after the destructor has returned. It
        // must be quick, and must not call the feed.
        void whenThereIsNews(std::function<void()> wake);

        // The next changes in order, or none if there are none yet.
        std::vector<JobNewsPtr> take(size_t most);

        // For all that has been taken, and all that was not wanted.
        std::string cursor() const;

        // The listener must stop, and may subscribe again from its cursor.
        bool hasEnded() const;

    private:
        ChangeFeed& feed_;
        const std::shared_ptr<Listener> listener_;
    };

    ChangeFeed(const Limits& limits, const JobTable& jobs, const JobChanges& changes);

    // These end present subscriptions, so that their callers are admitted anew.
    void endAll();
    void endThoseOf(const std::string& identity);

    int64_t listeners() const { return count_; }
    PeriodicTask& task() { return task_; }

private:
    // The news of one view, up to and including a revision.
    struct Batch {
        std::vector<JobNewsPtr> news{};
        int64_t upTo = 0;
    };

    // All who have the same View see the same jobs.
    using View = std::pair<std::string, std::string>;  // a user's identity and account; empty for those who see all

    struct Listener {
        Caller viewer;
        Matcher<JobInfo> isWanted;
        Marks marks;
        Cursor cursor{};
        std::function<void()> wake = [] {};
        std::deque<std::shared_ptr<const Batch>> batches{};
        size_t taken = 0;   // of the first batch
        size_t queued = 0;  // news in all the batches
        bool isBehind = false;
        bool isHungry = false;  // it is behind, and in the line for more
        bool hasEnded = false;
    };

    static View viewOf(const Caller& viewer);

    void endWhere(const std::function<bool(const Caller&)>& isMeant);
    void step();
    bool passOnChanges();
    void feedHungry();
    Batch batchFor(const Listener& listener, const Cursor& from, int64_t upTo) const;
    void deliver(const std::shared_ptr<Listener>& listener, const std::shared_ptr<const Batch>& batch) REQUIRES(mutex_);
    void noteIfHungry(const std::shared_ptr<Listener>& listener) REQUIRES(mutex_);

    const Limits& limits_;
    const Revisions& revisions_;
    const JobChanges& changes_;
    std::atomic<int64_t> count_ = 0;

    mutable Mutex mutex_;                      // also guards all of a Listener but its first three members
    int64_t position_ GUARDED_BY(mutex_) = 0;  // every live listener has been given the changes up to here
    std::map<View, std::set<std::shared_ptr<Listener>>> listeners_ GUARDED_BY(mutex_);
    std::map<std::string, int64_t> countByIdentity_ GUARDED_BY(mutex_);
    std::deque<std::shared_ptr<Listener>> hungry_ GUARDED_BY(mutex_);
    PeriodicTask task_{
        "telling listeners", {.interval = Seconds(1), .shortestGap = Milliseconds(20)}, [this] { step(); }};
};

}  // namespace gridgate
