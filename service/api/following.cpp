#include "service/api/following.h"

#include "service/views/change_feed.h"
#include "service/views/info_queries.h"

namespace gridgate::api {
namespace {

class SubscribedStream : public NewsStream {
public:
    SubscribedStream(const TimeSource& clock, ChangeFeed& feed, const Caller& viewer, std::optional<Cursor> from,
                     const InfoFilter& filter)
        : clock_(clock), viewer_(viewer), subscription_(feed, viewer, from, jobMatcher(filter), marksOf(filter)) {}

    void whenThereIsNews(std::function<void()> wake) override { subscription_.whenThereIsNews(std::move(wake)); }
    std::vector<JobNewsPtr> take(size_t most) override { return subscription_.take(most); }
    const Caller& viewer() const override { return viewer_; }
    std::string cursor() const override { return subscription_.cursor(); }
    bool hasEnded() const override { return clock_.steadyNow() >= end_ || subscription_.hasEnded(); }

private:
    const TimeSource& clock_;
    const Moment end_ = clock_.steadyNow() + kLongestWait;
    const Caller viewer_;
    ChangeFeed::Subscription subscription_;
};

}  // namespace

PageWait Following::awaitPage(Call& call, const ListRequest& request, std::function<void()> wake) const {
    return call.perform(Operation::GetJobInfo, [&](const Caller& caller) -> PageWait {
        const Seconds longest = request.paging.wait.value();
        checkWait(longest);
        if (!request.paging.changedSince)
            failElement(ErrorKind::Invalid, "Wait",
                        "needs a ChangedSince, which says what you have seen; it may be empty");
        JobPage page = queries_.jobPage(request.filter, request.paging, caller);
        if (!page.listing.records.empty() || !page.removed.empty() || longest == Seconds(0)) {
            return {Seconds(0), [] { return true; },
                    [text = InfoRenderer::render(std::move(page), request)] { return text; }};
        }

        // A job that fails only the other filters is news too, since the page names it as Removed.
        const auto subscription =
            std::make_shared<ChangeFeed::Subscription>(feed_, caller, changes_.cursorFrom(page.cursor),
                                                       lastingJobMatcher(request.filter), marksOf(request.filter));
        subscription->whenThereIsNews(std::move(wake));
        const auto isOver = [subscription, hasNews = std::make_shared<bool>()] {
            *hasNews = *hasNews || !subscription->take(1).empty();
            return *hasNews || subscription->hasEnded();
        };
        ListRequest later = request;
        later.paging.changedSince = page.cursor;
        return {longest, isOver, [this, &call, &caller, later] {
                    call.restartClock();
                    return InfoRenderer::render(queries_.jobPage(later.filter, later.paging, caller), later);
                }};
    });
}

std::unique_ptr<NewsStream> Following::follow(Call& call, const InfoFilter& filter,
                                              const std::optional<std::string>& cursor) const {
    return call.perform(Operation::FollowJobs, [&](const Caller& caller) -> std::unique_ptr<NewsStream> {
        const std::optional<Cursor> from = cursor ? std::optional(changes_.cursorFrom(*cursor)) : std::nullopt;
        return std::make_unique<SubscribedStream>(clock_, feed_, caller, from, filter);
    });
}

}  // namespace gridgate::api
