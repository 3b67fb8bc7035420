#include "service/http/connection.h"

#include <poll.h>
#include <stdsoap2.h>

#include "service/http/negotiation.h"
#include "service/http/stream.h"

namespace gridgate::http {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int64_t kLongestHeaders = 64 * kKiB;
constexpr Seconds kLinger(2);
constexpr std::string_view kOutOfMemory = "too many large requests are under way (limits.request_memory); try again";

std::string queryDecoded(std::string text) {
    std::ranges::replace(text, '+', ' ');
    return percentDecoded(text);
}

const char* methodName(int status) {
    switch (status) {
    case SOAP_POST: return "POST";
    case SOAP_GET: return "GET";
    case SOAP_HEAD: return "HEAD";
    case SOAP_PUT: return "PUT";
    default: return "other";
    }
}

class Connection {
public:
    Connection(const Descriptor& socket, Stream& stream, Peer peer, const Limits& limits, Budget& budget)
        : socket_(socket),
          stream_(stream),
          peer_(std::move(peer)),
          limits_(limits),
          budget_(budget),
          soap_(soap_new2(SOAP_IO_KEEPALIVE, SOAP_IO_KEEPALIVE | SOAP_IO_BUFFER)),
          defaultHeader_(soap_->fparsehdr) {
        soap_->socket = socket.get();
        soap_->keep_alive = -1;
        soap_->cors_allow = nullptr;
        soap_->user = this;
        // The socket is the server's. If both closed it, the second would close whatever had its number by then.
        soap_->fclose = [](::soap*) { return SOAP_OK; };
        soap_->frecv = [](::soap* context, char* buffer, size_t size) { return of(context).receive(buffer, size); };
        soap_->fsend = [](::soap* context, const char* bytes, size_t size) {
            return of(context).stream_.write({bytes, size}, of(context).limits_.requestTime) ? SOAP_OK : SOAP_EOF;
        };
        soap_->fparsehdr = [](::soap* context, const char* name, const char* value) {
            return of(context).header(name, value);
        };
        soap_->fget = soap_->fhead = soap_->fput = soap_->fpatch = soap_->fdel =
            soap_->fopt = [](::soap*) { return SOAP_OK; };
    }

    Connection(const Connection&) = delete;

    ~Connection() {
        soap_->socket = SOAP_INVALID_SOCKET;
        soap_->keep_alive = 0;
        soap_closesock(soap_);  // ends any decompression
        soap_destroy(soap_);
        soap_end(soap_);
        soap_free(soap_);
    }

    // False when the connection is finished with.
    bool serveOne(const Handler& handler) {
        if (!stream_.becomesReadable(limits_.requestTime) || !readRequest()) return false;
        // A client that asks to close may stop sending at once and still be listening.
        request_.isAbandoned = [this, keptAlive = soap_->keep_alive != 0] {
            pollfd hangUp{socket_.get(), POLLRDHUP, 0};
            return keptAlive && ::poll(&hangUp, 1, 0) > 0;
        };
        request_.beginWaiting = [this] { beginWaiting(); };
        Response response = handler(request_);
        std::string().swap(request_.body);
        shares_.clear();
        const Allowance::Share reply = accountFor(response);
        if (isTurnedAway_) response.status = 503;
        // The engine sends through the buffer that it reads into, so a pipelining client must ask again.
        const bool inputUnread =
            request_.refusal || request_.method == "other" || putUnread_ || soap_->bufidx < soap_->buflen;
        if (inputUnread) soap_->keep_alive = 0;
        const bool sent = send(std::move(response));
        if (inputUnread) linger();
        // Not soap_end(), which also sweeps tables that only generated bindings use.
        soap_destroy(soap_);
        soap_dealloc(soap_, nullptr);
        soap_closesock(soap_);
        return sent && soap_->keep_alive != 0;
    }

private:
    static Connection& of(::soap* context) { return *static_cast<Connection*>(context->user); }

    template <class... Args>
    int stop(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args) {
        if (!request_.refusal)
            request_.refusal.emplace(kind, Problem{fmt::format(format, std::forward<Args>(args)...)});
        return SOAP_HTTP_ERROR;
    }

    int stopForSize() {
        return stop(ErrorKind::TooLarge, "the request is larger than {} (limits.request_size)",
                    readable(limits_.requestSize));
    }

    // Refuses the request if it cannot have that much in time.
    bool hold(Allowance& allowance, int64_t amount) {
        shares_.push_back(allowance.take(amount, limits_.requestTime));
        isTurnedAway_ = !shares_.back();
        if (isTurnedAway_) stop(ErrorKind::Unavailable, "{}", kOutOfMemory);
        return !isTurnedAway_;
    }

    // The wait is not the sender's doing, so it does not count against request_time.
    bool holdForBody(int64_t size) {
        const Clock::time_point began = Clock::now();
        const bool isHeld = hold(budget_.transit, size);
        deadline_ += Clock::now() - began;
        return isHeld;
    }

    void beginWaiting() {
        const auto keep = [&](Allowance::Share share, const char* limit) {
            isTurnedAway_ = !share;
            if (!share) fail(ErrorKind::Unavailable, "too many requests are waiting already ({}); try again", limit);
            shares_.push_back(std::move(share));
        };
        keep(budget_.waiters.take(1), "limits.connections");
        if (const int64_t size = std::ssize(request_.body); size > Budget::kFreeBytes)
            keep(budget_.waitersWork.take(size * Budget::kWorkPerByte), "limits.request_memory");
    }

    // Only the reply to a GET may be dropped, since any other request may have acted.
    Allowance::Share accountFor(Response& response) {
        const auto size = static_cast<int64_t>(response.body.unsharedSize());
        if (size <= Budget::kFreeBytes) return {nullptr, {}};
        if (request_.method != "GET") return budget_.transit.overdraw(size);
        Allowance::Share share = budget_.transit.take(size);
        if (!share) response = {.status = 503, .body = fmt::format("{}\n", kOutOfMemory)};
        return share;
    }

    // gSOAP's own timeouts are for each read, so a trickle could go on far longer.
    size_t receive(char* buffer, size_t size) {
        if (putUnread_) deadline_ = Clock::now() + limits_.requestTime;
        if (freeBytesLeft_ && *freeBytesLeft_ < 0) {
            freeBytesLeft_.reset();
            if (!holdForBody(limits_.requestSize.count)) return 0;
        }
        const size_t count = stream_.read(buffer, size, deadline_);
        if (freeBytesLeft_) *freeBytesLeft_ -= static_cast<int64_t>(count);
        hasEnded_ = count == 0;
        if (count > 0 || Clock::now() < deadline_) return count;
        stop(ErrorKind::Invalid, "the request {} more than {}{} (limits.request_time)",
             putUnread_ ? "paused for" : "took", readable(std::chrono::ceil<Seconds>(limits_.requestTime)),
             putUnread_ ? "" : " to arrive");
        return 0;
    }

    int header(const char* name, const char* value) {
        const std::string key = lowerCase(name);
        headerBytes_ += static_cast<int64_t>(key.size() + std::strlen(value) + 4);
        if (headerBytes_ > kLongestHeaders) return stop(ErrorKind::TooLarge, "the headers are larger than 64 KiB");
        const bool isPut = std::string_view(soap_->msgbuf).starts_with("PUT ");
        if (key == "content-length" && isPut) soap_->recv_maxlength = 0;
        if (key == "content-length" && !isPut && parseNumber<double>(value) > limits_.requestSize.count)
            return stopForSize();
        if (key == "content-encoding" && isPut) return stop(ErrorKind::Invalid, "an upload takes no Content-Encoding");
        request_.headers[key] = value;
        // For some content types the engine would start to unpack attachments.
        return key == "content-type" ? SOAP_OK : defaultHeader_(soap_, name, value);
    }

    bool readRequest() {
        request_ = {};
        request_.peer = &peer_;
        soap_->bearer = soap_->userid = soap_->passwd = nullptr;
        headerBytes_ = 0;
        isTurnedAway_ = false;
        soap_->recv_maxlength = limits_.requestSize.count + kLongestHeaders;
        deadline_ = Clock::now() + limits_.requestTime;
        soap_->omode = SOAP_IO_KEEPALIVE | SOAP_IO_CHUNK;  // the engine takes chunks out of this for HTTP/1.0
        const int code = soap_begin_recv(soap_);
        request_.readsChunks = (soap_->omode & SOAP_IO) == SOAP_IO_CHUNK;
        request_.method = methodName(soap_->status);
        const bool pathWasCut = std::strlen(soap_->path) + 2 >= sizeof soap_->path;
        if (code == 414 || code == SOAP_HDR || pathWasCut)
            stop(ErrorKind::TooLarge, "the request line is over 1,000 bytes, or a header over 8 KiB");
        if (soap_->status < SOAP_POST && request_.refusal) request_.method = "POST";
        if (soap_->status == 0 && code == SOAP_EOF && !request_.refusal) return false;
        if (soap_->status < SOAP_POST || (code != SOAP_OK && code != SOAP_STOP && code != SOAP_NO_DATA)) {
            stop(ErrorKind::Invalid, "this is not a well-formed HTTP request");
            return true;
        }
        readTarget(soap_->path);
        if (soap_->bearer != nullptr) request_.secrets.push_back({std::nullopt, soap_->bearer});
        if (soap_->passwd != nullptr) request_.secrets.push_back({soap_->userid, soap_->passwd});
        if (soap_->status == SOAP_POST && code == SOAP_OK) readBody();
        putUnread_ = soap_->status == SOAP_PUT;
        if (putUnread_ && contains(soap_->path, "%00")) stop(ErrorKind::Invalid, "a file's name cannot have %00");
        if (putUnread_) request_.streamBody = [this](const auto& sink) { streamBody(sink); };
        return true;
    }

    void readTarget(std::string_view target) {
        const size_t mark = std::min(target.find('?'), target.size());
        request_.path = percentDecoded(target.substr(0, mark));
        for (const std::string_view pair : split(target.substr(std::min(mark + 1, target.size())), "&")) {
            const size_t equals = std::min(pair.find('='), pair.size());
            if (pair.empty()) continue;
            request_.query.emplace_back(queryDecoded(std::string(pair.substr(0, equals))),
                                        queryDecoded(std::string(pair.substr(std::min(equals + 1, pair.size())))));
        }
    }

    void readBody() {
        const bool sized = soap_->length > 0 && (soap_->mode & SOAP_ENC_ZLIB) == 0;
        const size_t expected = soap_->length;
        const bool isEmpty = expected == 0 && (soap_->mode & SOAP_IO) != SOAP_IO_CHUNK && soap_->keep_alive != 0;
        const int64_t most = sized || isEmpty ? static_cast<int64_t>(expected) : limits_.requestSize.count;
        // A body in chunks is most often a small one, so it is counted only once it has proved large.
        if (!sized && !isEmpty && (soap_->mode & SOAP_ENC_ZLIB) == 0) {
            freeBytesLeft_ = Budget::kFreeBytes;
        } else if (most > Budget::kFreeBytes) {
            if (!holdForBody(most)) return;
        }
        size_t length = 0;
        char* body = soap_http_get_body(soap_, &length);
        freeBytesLeft_.reset();
        const bool overLimit = soap_->count > soap_->recv_maxlength || soap_->error == SOAP_HTTP_ERROR;
        if (overLimit || static_cast<int64_t>(length) > limits_.requestSize.count) stopForSize();
        if (body == nullptr || (sized && length < expected) || soap_end_recv(soap_) != SOAP_OK) {
            stop(ErrorKind::Invalid, "the request's body is cut short or wrongly encoded");
        }
        if (request_.refusal) return;
        request_.body.assign(body, length);
        if (length > 0) soap_dealloc(soap_, body);
        const auto size = static_cast<int64_t>(length);
        if (size <= Budget::kFreeBytes) return shares_.clear();
        Allowance::Share exact = budget_.transit.overdraw(size);
        shares_.clear();
        shares_.push_back(std::move(exact));
        if (hold(budget_.work, size * Budget::kWorkPerByte)) shares_.erase(shares_.begin());
    }

    void streamBody(const std::function<void(std::string_view)>& sink) {
        const bool chunked = (soap_->mode & SOAP_IO) == SOAP_IO_CHUNK;
        soap_->recv_maxlength = 0;
        uint64_t left = chunked ? std::numeric_limits<uint64_t>::max() : soap_->length;
        while (left > 0 && (soap_->bufidx < soap_->buflen || soap_recv(soap_) == SOAP_OK)) {
            const size_t count = std::min<uint64_t>(left, soap_->buflen - soap_->bufidx);
            sink({soap_->buf + soap_->bufidx, count});
            soap_->bufidx += count;
            left -= count;
        }
        if (hasEnded_ || (chunked ? soap_->ahead != EOF : left > 0))
            stop(ErrorKind::Invalid, "the request's body is cut short or wrongly encoded");
        if (request_.refusal) throw Error(*request_.refusal);
        soap_end_recv(soap_);
        putUnread_ = false;
    }

    bool send(Response response) {
        negotiate(request_, response);
        response.headers.emplace_back("X-Content-Type-Options: nosniff");
        if (response.status == 503) response.headers.emplace_back("Retry-After: 5");
        if (response.status == 401) response.headers.emplace_back("WWW-Authenticate: Basic realm=\"gridgate\"");
        const std::string headers = join(response.headers, "\r\n");
        const bool hasBody = request_.method != "HEAD" && response.status != kNotModified;
        const size_t length = response.file ? response.fileEnd - response.fileStart : response.body.size();
        const bool chunked = hasBody && response.body.isGzipped();
        soap_->omode = SOAP_IO_KEEPALIVE | SOAP_IO_BUFFER;
        soap_->http_content = response.contentType.c_str();
        soap_->http_extra_header = headers.c_str();
        soap_->status = SOAP_FILE + response.status;
        if (soap_begin_send(soap_) != SOAP_OK) return false;
        if (chunked) soap_->omode = SOAP_IO_KEEPALIVE | SOAP_IO_CHUNK;  // from here on it affects only the headers
        if (soap_->fresponse(soap_, soap_->status, length) != SOAP_OK) return false;
        if (chunked) response.body.frame(fmt::format("{:x}\r\n", length), "\r\n0\r\n\r\n");
        const bool sent = !hasBody || (response.file ? sendFile(*response.file, response) : sendBody(response.body));
        return soap_end_send(soap_) == SOAP_OK && sent;
    }

    // A long part goes straight to the socket, instead of through the engine's buffer.
    bool sendPart(std::string_view part) {
        if (part.size() < sizeof soap_->buf) return soap_send_raw(soap_, part.data(), part.size()) == SOAP_OK;
        return soap_flush(soap_) == SOAP_OK && soap_->fsend(soap_, part.data(), part.size()) == SOAP_OK;
    }

    bool sendBody(const Body& body) {
        return std::ranges::all_of(body.parts(), [&](std::string_view part) { return sendPart(part); });
    }

    bool sendFile(const UserFile& file, const Response& response) {
        try {
            for (int64_t at = response.fileStart; at < response.fileEnd; at += UserFile::kPieceBytes) {
                if (!sendPart(file.read(at, std::min(UserFile::kPieceBytes, response.fileEnd - at)))) return false;
            }
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    // Closing with input unread resets the connection, and the client would never see why it was refused.
    void linger() {
        const Clock::time_point end = Clock::now() + kLinger;
        while (Clock::now() < end && socket_.becomesReadable(kLinger)) {
            if (::recv(socket_.get(), soap_->buf, sizeof soap_->buf, 0) <= 0) return;
        }
    }

    const Descriptor& socket_;
    Stream& stream_;
    const Peer peer_;
    const Limits& limits_;
    Budget& budget_;
    ::soap* soap_;
    int (*defaultHeader_)(::soap*, const char*, const char*);
    Request request_;
    std::vector<Allowance::Share> shares_;  // what the request holds of the budget
    bool isTurnedAway_ = false;             // the budget had no room for it
    std::optional<int64_t> freeBytesLeft_;  // while a body of unknown size is read
    int64_t headerBytes_ = 0;
    bool putUnread_ = false;
    bool hasEnded_ = false;  // nothing more will come
    Clock::time_point deadline_;
};

}  // namespace

void serveConnection(const Descriptor& socket, const TlsContext& tls, const Limits& limits, Budget& budget,
                     const Handler& handler) {
    Stream stream(socket, tls);
    std::optional<Peer> peer = stream.open(Clock::now() + limits.requestTime);
    if (!peer) return;
    Connection connection(socket, stream, std::move(*peer), limits, budget);
    while (connection.serveOne(handler)) {
    }
}

}  // namespace gridgate::http
