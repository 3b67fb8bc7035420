#include "service/http/connection.h"

#include <sys/epoll.h>

#include <array>

#include "system/log.h"

namespace gridgate::http {
namespace {

constexpr Milliseconds kLinger(2000);
constexpr Seconds kLongestPauseWhenStopping(3);
constexpr const char* kOutOfMemory = "too many large requests are under way (limits.request_memory); try again";

}  // namespace

Connection::Connection(Descriptor socket, const TlsContext& tls, Shared& shared, Allowance::Grant place,
                       EventLoop::Waker wake)
    : shared_(shared),
      stream_(std::make_unique<Stream>(std::move(socket), tls)),
      place_(std::move(place)),
      wake_(std::move(wake)) {
    restartClock();
}

std::optional<EventLoop::Wait> Connection::resume() {
    while (stage_ != nullptr) {
        try {
            if (const Pause pause = (this->*stage_)()) return pause;
        } catch (const std::exception& error) {
            refuse(error);
        }
    }
    return std::nullopt;
}

void Connection::leave() noexcept {
    if (!feed_ || writer_) return;
    try {
        shared_.feeds.adopt({std::move(stream_), std::move(place_), std::move(feed_), request_.isHttp11});
    } catch (const std::exception& error) {
        log::error("a stream of events failed: {}", error.what());
    }
}

// Feeds the parser what has arrived, or gives what to wait for.
Connection::Pause Connection::receive() {
    std::array<char, 64 * kKiB> buffer;
    const Stream::Progress progress = stream_->read(buffer.data(), buffer.size());
    if (progress.awaits != 0) return EventLoop::Wait{progress.awaits, deadline_};
    parser_.feed({buffer.data(), progress.count});
    hasInputEnded_ = progress.hasEnded();
    return std::nullopt;
}

// The same for a request that has begun, and so is owed a reply if the rest does not come.
Connection::Pause Connection::receiveRequest() {
    if (Clock::now() >= deadline_) {
        const bool isUpload = stage_ == &Connection::streamBody;
        fail(ErrorKind::Invalid, "the request {} more than {}{} (limits.request_time)",
             isUpload ? "paused for" : "took", readable(std::chrono::ceil<Seconds>(shared_.limits.requestTime)),
             isUpload ? "" : " to arrive");
    }
    const Pause pause = receive();
    if (pause && shared_.isStopping) throw ProtocolError(503, "the service is stopping; try again");
    return pause;
}

Connection::Pause Connection::handshake() {
    const Stream::Progress progress = stream_->handshake();
    if (progress.awaits != 0 && mayWait()) return EventLoop::Wait{progress.awaits, deadline_};
    stage_ = nullptr;
    if (progress.count > 0) awaitNextRequest();
    return std::nullopt;
}

void Connection::awaitNextRequest() {
    request_ = {};
    request_.peer = &stream_->peer();
    request_.wake = wake_;
    hasRequestBegun_ = false;
    isBodyRead_ = false;
    discarded_ = 0;
    restartClock();
    stage_ = &Connection::readHead;
}

Connection::Pause Connection::readHead() {
    if (!parser_.hasInput()) {
        const Pause pause = receive();
        if (pause && mayWait()) return pause;
        if (pause || hasInputEnded_ || (hasRequestBegun_ && !mayWait())) {
            stage_ = nullptr;
            return std::nullopt;
        }
        if (!std::exchange(hasRequestBegun_, true)) restartClock();  // only once, or empty lines could go on for ever
    }
    if (parser_.readHead(request_)) {
        owesContinue_ = request_.isHttp11 && equalIgnoringCase(request_.header("expect"), "100-continue");
        stage_ = &Connection::begin;
        return std::nullopt;
    }
    if (!parser_.hasInput()) return std::nullopt;  // only empty lines have come
    if (hasInputEnded_) throw ProtocolError(400, "this is not a well-formed HTTP request: its head is cut short");
    return receiveRequest();
}

Connection::Pause Connection::begin() {
    exchange_ = shared_.handler(request_);
    take(exchange_->begin());
    return std::nullopt;
}

void Connection::take(Step step) {
    if (auto* response = std::get_if<Response>(&step)) return respond(std::move(*response));
    step_ = std::move(step);
    if (std::holds_alternative<ReadBody>(step_)) {
        body_.emplace(request_, parser_.bodySize(), shared_.limits, shared_.budget);
        stage_ = &Connection::readBody;
    } else if (std::holds_alternative<StreamBody>(step_)) {
        stage_ = &Connection::streamBody;
    } else {
        beginWaiting(std::get<Suspend>(step_));
    }
}

// True if the interim response has to be sent first. The present stage then runs again.
bool Connection::sendContinue() {
    if (!std::exchange(owesContinue_, false) || parser_.isBodyComplete()) return false;
    writer_ = ResponseWriter::interim();
    afterSending_ = std::exchange(stage_, &Connection::send);
    return true;
}

// The wait for memory is not the sender's doing, so it does not count against the request's own time.
Connection::Pause Connection::awaitRoom() {
    const Clock::time_point now = Clock::now();
    if (!body_->isWaitingForRoom()) {
        deadline_ += now - std::exchange(awaitsRoomSince_, std::nullopt).value_or(now);
        return std::nullopt;
    }
    if (!awaitsRoomSince_) awaitsRoomSince_ = now;
    const Clock::time_point end = *awaitsRoomSince_ + shared_.limits.requestTime;
    if (now >= end || shared_.isStopping || stream_->isBroken()) throw ProtocolError(503, kOutOfMemory);
    return EventLoop::Wait{0, end};
}

Connection::Pause Connection::readBody() {
    if (const Pause pause = awaitRoom()) return pause;
    if (sendContinue()) return std::nullopt;
    if (isBodyRead_) {
        take(std::get<ReadBody>(step_).then(body_->text()));
        return std::nullopt;
    }
    isBodyRead_ = parser_.readBody([&](std::string_view bytes) { body_->add(bytes); }, hasInputEnded_);
    if (isBodyRead_) body_->finish();
    return isBodyRead_ || body_->isWaitingForRoom() ? std::nullopt : receiveRequest();
}

Connection::Pause Connection::streamBody() {
    if (sendContinue()) return std::nullopt;
    const StreamBody& step = std::get<StreamBody>(step_);
    const auto sink = [&](std::string_view bytes) {
        step.sink(bytes);
        restartClock();
    };
    isBodyRead_ = parser_.readBody(sink, hasInputEnded_);
    if (!isBodyRead_) return receiveRequest();
    take(step.then());
    return std::nullopt;
}

void Connection::becomeListener() {
    if (isListener_) return;
    Allowance::Grant place = shared_.budget.listeners.take(1);
    if (!place) throw ProtocolError(503, "there are too many listeners already (limits.listeners); try again");
    place_ = std::move(place);
    isListener_ = true;
}

void Connection::beginWaiting(const Suspend& suspend) {
    const auto keep = [&](Allowance::Grant grant, const char* limit) {
        if (!grant)
            throw ProtocolError(503, fmt::format("too many requests are waiting already ({}); try again", limit));
        grants_.push_back(std::move(grant));
    };
    deadline_ = Clock::now() + suspend.longest;
    stage_ = &Connection::awaitEnd;
    if (suspend.longest == Seconds(0) || suspend.isOver()) return;
    if (suspend.isListening) {
        becomeListener();
    } else {
        keep(shared_.budget.waiters.take(1), "limits.connections");
    }
    if (const int64_t size = body_ ? std::ssize(body_->text()) : 0; size > Budget::kFreeBytes)
        keep(shared_.budget.waitersWork.take(size * Budget::kWorkPerByte), "limits.request_memory");
}

// A client that has asked to close the connection may stop sending at once, and still be listening.
Connection::Pause Connection::awaitEnd() {
    const Suspend& step = std::get<Suspend>(step_);
    const bool staysOpen = parser_.keepsAlive();
    const bool hasClientGone = staysOpen ? stream_->hasClientClosed() : stream_->isBroken();
    if (!step.isOver() && !hasClientGone && mayWait()) return EventLoop::Wait{staysOpen ? EPOLLRDHUP : 0U, deadline_};
    take(step.then());
    return std::nullopt;
}

void Connection::refuse(const std::exception& error) {
    const bool wasReading = stage_ == &Connection::readHead ||
                            (!isBodyRead_ && (stage_ == &Connection::readBody || stage_ == &Connection::streamBody));
    if (stage_ == &Connection::readHead) exchange_ = shared_.handler(request_);
    if (!exchange_) {  // the response has been begun, or sent
        log::debug("closing the connection from {}: {}", stream_->peer().address, error.what());
        stage_ = nullptr;
        return;
    }
    isFramingLost_ = wasReading;
    Response response = exchange_->refuse(error);
    if (const auto* limit = dynamic_cast<const ProtocolError*>(&error)) response.status = limit->status();
    respond(std::move(response));
}

void Connection::respond(Response response) {
    exchange_->amend(response);
    if (response.hangsUp) {
        stage_ = nullptr;
        return;
    }
    if (response.feed && request_.method != "HEAD") {
        becomeListener();
        feed_ = response.feed;
    }
    grants_.clear();
    body_.reset();
    step_ = {};
    exchange_.reset();
    awaitsRoomSince_.reset();

    // Only the reply to a GET may be dropped for lack of memory, since any other request may have acted.
    if (const auto size = static_cast<int64_t>(response.body.unsharedSize()); size > Budget::kFreeBytes) {
        Allowance& transit = shared_.budget.transit;
        grants_.push_back(request_.method == "GET" ? transit.take(size) : transit.overdraw(size));
        if (!grants_.back()) response = errorResponse(503, ProtocolError(503, kOutOfMemory));
    }

    // A body that was not asked for is read and dropped, if it is sure to come and is not too large.
    const bool isInputLeft = isFramingLost_ || !parser_.isBodyComplete();
    const bool canSkipIt = !isFramingLost_ && !owesContinue_ &&
                           parser_.bodySize().value_or(0) <= static_cast<uint64_t>(shared_.limits.requestSize.count);
    const bool endsWithBody = feed_ || response.isLast || (response.pieces && !request_.isHttp11);
    const bool keepsAlive = (!isInputLeft || canSkipIt) && parser_.keepsAlive() && !shared_.isStopping && !endsWithBody;
    afterSending_ = keepsAlive ? &Connection::discardBody : nullptr;
    if (!keepsAlive && !feed_ && (isInputLeft || parser_.hasInput())) afterSending_ = &Connection::linger;
    // A client that is still sending a body may not look at the response until it has finished.
    lingersFor_ = isInputLeft && canSkipIt ? shared_.limits.requestTime : kLinger;
    writer_.emplace(request_, std::move(response), keepsAlive);
    restartClock();
    stage_ = &Connection::send;
}

Connection::Pause Connection::send() {
    for (std::string_view bytes; !(bytes = writer_->pending()).empty();) {
        const Stream::Progress progress = stream_->write(bytes, writer_->hasMore());
        if (progress.count > 0) {
            writer_->consume(progress.count);
            restartClock();
            continue;
        }
        if (shared_.isStopping) deadline_ = std::min(deadline_, Clock::now() + kLongestPauseWhenStopping);
        if (!progress.hasEnded() && Clock::now() < deadline_) return EventLoop::Wait{progress.awaits, deadline_};
        fail(ErrorKind::Unavailable, "the client does not take the response");
    }
    writer_.reset();
    grants_.clear();
    stage_ = afterSending_;
    if (stage_ == &Connection::linger) {
        stream_->endOutput();
        deadline_ = Clock::now() + lingersFor_;
    }
    return std::nullopt;
}

Connection::Pause Connection::discardBody() {
    const auto count = [&](std::string_view bytes) { discarded_ += std::ssize(bytes); };
    if (!parser_.readBody(count, hasInputEnded_)) {
        if (discarded_ > shared_.limits.requestSize.count) fail(ErrorKind::TooLarge, "the unwanted body is too large");
        return receiveRequest();
    }
    awaitNextRequest();

    // The next request is seldom there yet, so waiting saves a read that would find nothing.
    const bool isIdle = !parser_.hasInput() && !stream_->hasBufferedInput() && !shared_.isStopping;
    return isIdle ? Pause({EPOLLIN, deadline_}) : std::nullopt;
}

// Closing with input unread would reset the connection, and the client might never see why it was refused.
Connection::Pause Connection::linger() {
    std::array<char, 64 * kKiB> buffer;
    const Stream::Progress progress = stream_->read(buffer.data(), buffer.size());
    if (progress.hasEnded() || !mayWait()) stage_ = nullptr;
    return stage_ != nullptr && progress.awaits != 0 ? Pause({progress.awaits, deadline_}) : std::nullopt;
}

}  // namespace gridgate::http
