// The routes that give the Info lists, and follow the changes to the jobs.
#include "service/rest/message.h"

namespace gridgate::rest {
namespace {

http::Response listResponse(const api::ListText& list) {
    if (list.rest) return {.contentType = http::kJsonType, .pieces = http::piecesAround(list.start->text(), list.rest)};
    return {.contentType = http::kJsonType, .body = list.start, .version = fmt::format("{:x}", list.start->hash())};
}

// Server-Sent Events. An event with an id but no data is not shown to a client's program, yet moves its cursor. So the
// stream opens with one, and uses one as its sign of life.
class EventFeed : public http::Feed {
public:
    explicit EventFeed(std::unique_ptr<api::NewsStream> stream) : stream_(std::move(stream)) {}

    void start(std::function<void()> wake) override { stream_->whenThereIsNews(std::move(wake)); }

    std::optional<std::string> next(bool isQuiet) override {
        constexpr size_t kMostInAPiece = 32;
        if (!std::exchange(hasBegun_, true)) return signOfLife();
        if (stream_->hasEnded()) return std::nullopt;
        std::string text;
        for (const JobNewsPtr& news : stream_->take(kMostInAPiece)) {
            text.append(news->isRemoval ? "event: removed\nid: " : "id: ").append(news->cursor);
            text.append("\ndata: ").append(news->jsonFor(stream_->viewer())).append("\n\n");
        }
        return text.empty() && isQuiet ? signOfLife() : text;
    }

private:
    std::string signOfLife() const { return fmt::format("id: {}\n\n", stream_->cursor()); }

    const std::unique_ptr<api::NewsStream> stream_;
    bool hasBegun_ = false;
};

}  // namespace

http::Step getList(const Message& message, const ListQuery& query, api::InfoKind kind) {
    return listResponse(message.api.monitoring.list(message.call, {kind, api::InfoFormat::Json, query.filter}));
}

http::Step getJobList(const Message& message, const JobListQuery& query) {
    const api::ListRequest request{api::InfoKind::jobs, api::InfoFormat::Json, query.filter, query.paging};
    if (!query.paging.wait) return listResponse(message.api.monitoring.list(message.call, request));
    const api::PageWait wait = message.api.following.awaitPage(message.call, request, message.request.wake);
    return http::Suspend{wait.longest, wait.isOver, [page = wait.page] { return listResponse({page()}); }, true};
}

// A browser that reconnects sends the same address again, so the header comes before the parameter.
http::Step getEventStream(const Message& message, const EventsQuery& query) {
    const std::string last = message.request.header("last-event-id");
    const std::optional<std::string> cursor = last.empty() ? query.changedSince : last;
    return http::Response{
        .contentType = kEventStreamType,
        .headers = {"Cache-Control: no-store", "X-Accel-Buffering: no"},
        .feed = std::make_shared<EventFeed>(message.api.following.follow(message.call, query.filter, cursor))};
}

}  // namespace gridgate::rest
