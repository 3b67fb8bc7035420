// The operations that follow changes to the jobs as they happen. See api.h. Neither holds a thread while nothing
// changes, and a user is told only of their own jobs.
#pragma once

#include "service/api/call.h"
#include "service/api/info_renderer.h"
#include "service/records/job_news.h"

namespace gridgate {
class ChangeFeed;
class JobChanges;
}  // namespace gridgate

namespace gridgate::api {

// A wait for a page that is not empty. It lasts as long as this object.
struct PageWait {
    Seconds longest;
    std::function<bool()> isOver;
    std::function<SharedTextPtr()> page;  // call it once, when the wait is over or has been long enough
};

// The changes to the jobs, which go on for as long as this object lasts. For one thread at a time. No function waits.
class NewsStream {
public:
    virtual ~NewsStream() = default;

    // `wake` is called, on any thread, when take() may have more, or the stream has ended. It must be quick.
    virtual void whenThereIsNews(std::function<void()> wake) = 0;

    // The next changes in order, or none if there are none yet.
    virtual std::vector<JobNewsPtr> take(size_t most) = 0;
    virtual const Caller& viewer() const = 0;

    // From which a new stream goes on, without missing anything that has not been taken.
    virtual std::string cursor() const = 0;

    // A stream ends after an hour, and when the site's files are reloaded, so that its caller's rights are checked
    // again.
    virtual bool hasEnded() const = 0;
};

class Following {
public:
    Following(const TimeSource& clock, const InfoQueries& queries, const JobChanges& changes, ChangeFeed& feed)
        : clock_(clock), queries_(queries), changes_(changes), feed_(feed) {}

    // For a request with Paging::wait. `wake` is called, on any thread, when the wait may be over, and must be quick.
    // The Call must outlive the wait. It is the front end that stops waiting after `longest`.
    PageWait awaitPage(Call& call, const ListRequest& request, std::function<void()> wake) const;

    // Without a cursor the stream starts from now, and with an empty one it starts with every job. It has the jobs that
    // pass the filter after their change, and all removals. It may outlive the Call.
    std::unique_ptr<NewsStream> follow(Call& call, const InfoFilter& filter,
                                       const std::optional<std::string>& cursor) const;

private:
    const TimeSource& clock_;
    const InfoQueries& queries_;
    const JobChanges& changes_;
    ChangeFeed& feed_;
};

}  // namespace gridgate::api
