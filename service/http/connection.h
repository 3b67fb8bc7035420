// One client's connection, as a state machine that never waits for the client.
//
// Each stage does what it can. It then either names the next stage, or tells the EventLoop what it is waiting for, and
// is run again later. A request goes through these stages:
//
//   readHead -> begin -> [readBody or streamBody] -> [awaitEnd] -> send -> [discardBody] -> readHead, or linger
//
// The front end's steps (exchange.h) choose the stages in the middle. Requests are served strictly in turn, so a client
// may pipeline them. limits.request_time bounds an idle connection, the arrival of a request, and each pause in an
// upload or in taking the response. If the response is a feed, the connection goes to the FeedSender after the head.
#pragma once

#include <atomic>

#include "service/http/event_loop.h"
#include "service/http/exchange.h"
#include "service/http/feed_sender.h"
#include "service/http/request_body.h"
#include "service/http/request_parser.h"
#include "service/http/response_writer.h"
#include "service/http/stream.h"

namespace gridgate::http {

class Connection : public EventLoop::Source {
public:
    // What the connections of one server share.
    struct Shared {
        const Limits& limits;
        Handler handler;
        Budget budget{limits};
        FeedSender feeds{limits.requestTime};
        std::atomic<bool> isStopping = false;  // no connection waits for a request from then on
    };

    // `place` is its place among limits.connections.
    Connection(Descriptor socket, const TlsContext& tls, Shared& shared, Allowance::Grant place, EventLoop::Waker wake);

    std::optional<EventLoop::Wait> resume() override;
    void leave() noexcept override;

private:
    using Clock = EventLoop::Clock;
    using Pause = std::optional<EventLoop::Wait>;  // nothing if the next stage can run at once
    using Stage = Pause (Connection::*)();

    Pause handshake();
    Pause readHead();
    Pause begin();
    Pause readBody();
    Pause streamBody();
    Pause awaitEnd();
    Pause send();
    Pause discardBody();
    Pause linger();

    void take(Step step);

    void becomeListener();
    void beginWaiting(const Suspend& suspend);
    void respond(Response response);
    void refuse(const std::exception& error);
    void awaitNextRequest();

    bool sendContinue();
    Pause receive();
    Pause receiveRequest();
    Pause awaitRoom();
    bool mayWait() const { return Clock::now() < deadline_ && !shared_.isStopping; }
    void restartClock() { deadline_ = Clock::now() + shared_.limits.requestTime; }

    Shared& shared_;
    std::unique_ptr<Stream> stream_;
    Allowance::Grant place_;
    bool isListener_ = false;  // its place is among limits.listeners
    const EventLoop::Waker wake_;
    RequestParser parser_;
    Stage stage_ = &Connection::handshake;  // null once the connection is finished with
    Clock::time_point deadline_;
    bool hasInputEnded_ = false;

    // About the present request. Each may refer to those above it.
    Request request_;
    std::unique_ptr<Exchange> exchange_;
    Step step_;
    std::optional<RequestBody> body_;
    std::vector<Allowance::Grant> grants_;  // for a long wait, or for the response
    std::optional<ResponseWriter> writer_;
    std::shared_ptr<Feed> feed_;
    Stage afterSending_ = nullptr;
    Milliseconds lingersFor_{};
    std::optional<Clock::time_point> awaitsRoomSince_;
    bool isFramingLost_ = false;  // so that there is no telling where the next request starts
    bool hasRequestBegun_ = false;
    bool owesContinue_ = false;
    bool isBodyRead_ = false;
    int64_t discarded_ = 0;
};

}  // namespace gridgate::http
