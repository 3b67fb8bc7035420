#include "gridgate/bes/transport.h"

#include <fcntl.h>
#include <poll.h>
#include <strings.h>

#include <csignal>
#include <limits>
#include <system_error>

#include "gridgate/bes/tls.h"

namespace gridgate::bes {
namespace {

constexpr int kSliceInSeconds = 2;  // of a wait that may be given up

// OpenSSL's writes to a closed socket raise SIGPIPE, and a library may not change how its program handles a signal.
// So this thread blocks it for a while, and discards any that came meanwhile.
class SigpipeShield {
public:
    explicit SigpipeShield(bool isNeeded) {
        sigemptyset(&sigpipe_);
        sigaddset(&sigpipe_, SIGPIPE);
        sigset_t before{};
        isUp_ = isNeeded && ::pthread_sigmask(SIG_BLOCK, &sigpipe_, &before) == 0 && sigismember(&before, SIGPIPE) == 0;
    }

    SigpipeShield(const SigpipeShield&) = delete;

    ~SigpipeShield() {
        if (!isUp_) return;
        const timespec noWait{};
        ::sigtimedwait(&sigpipe_, nullptr, &noWait);
        ::pthread_sigmask(SIG_UNBLOCK, &sigpipe_, nullptr);
    }

private:
    sigset_t sigpipe_{};
    bool isUp_;
};

}  // namespace

Transport::Transport(Endpoint endpoint, const TimeLimits& limits)
    : endpoint_(std::move(endpoint)),
      soap_(newContext(SOAP_IO_KEEPALIVE, SOAP_IO_KEEPALIVE | SOAP_IO_STORE)),
      defaultOpen_(soap_->fopen),
      defaultPostHeader_(soap_->fposthdr),
      defaultParse_(soap_->fparse),
      defaultParseHeader_(soap_->fparsehdr),
      defaultRead_(soap_->frecv),
      defaultWrite_(soap_->fsend) {
    if (hasTls()) {
        soap_->ctx = clientTls(endpoint_, untrusted_).release();
        soap_->ssl_flags = SOAP_SSL_SKIP_HOST_CHECK;  // OpenSSL has been told the name
    }
    soap_->connect_timeout = static_cast<int>(limits.connect.count());
    soap_->send_timeout = static_cast<int>(limits.send.count());
    soap_->socket_flags = MSG_NOSIGNAL;
    soap_->user = this;
    soap_->fopen = [](soap* context, const char* url, const char* host, int port) {
        return of(context).open(url, host, port);
    };
    soap_->fsend = [](soap* context, const char* bytes, size_t size) { return of(context).write(bytes, size); };
    // The engine cuts a token short at 2 KiB, and one with many scopes or groups is longer.
    soap_->fposthdr = [](soap* context, const char* name, const char* value) {
        const Transport& self = of(context);
        const std::string& token = self.endpoint_.credentials.token;
        const bool isToken = !token.empty() && name != nullptr && std::string_view(name) == "Authorization";
        return self.defaultPostHeader_(context, name, isToken ? ("Bearer " + token).c_str() : value);
    };
    // The engine would take an error's body for itself, and the body is what says why.
    soap_->fparse = [](soap* context) {
        const int code = of(context).defaultParse_(context);
        of(context).status_ = context->status;
        return code == context->status ? SOAP_OK : code;
    };
    soap_->fparsehdr = [](soap* context, const char* name, const char* value) {
        if (::strcasecmp(name, "Retry-After") == 0) of(context).wasToldToRetry_ = true;
        if (::strcasecmp(name, "Gridgate-Role") == 0) of(context).role_ = value;
        return of(context).defaultParseHeader_(context, name, value);
    };
    soap_->frecv = [](soap* context, char* buffer, size_t size) { return of(context).read(buffer, size); };
}

// Closing a TLS connection writes to it.
Transport::~Transport() {
    const SigpipeShield shield(hasTls());
    soap_.reset();
}

// The engine forgets the credentials with each reply.
void Transport::prepare(std::chrono::seconds patience, const std::string& header) {
    const auto given = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
    soap_->bearer = given(endpoint_.credentials.token);
    soap_->userid = given(endpoint_.credentials.user);
    soap_->passwd = given(endpoint_.credentials.password);
    soap_->http_extra_header = given(header);
    untrusted_.clear();
    role_.clear();
    hasSent_ = false;
    soap_->recv_timeout = static_cast<int>(patience.count());
}

std::string Transport::urlOf(const std::string& route) const {
    return url().substr(0, url().find_last_not_of('/') + 1) + route;
}

int Transport::post(const std::string& action, std::string_view body, std::chrono::seconds patience, const Sink& sink) {
    const SigpipeShield shield(hasTls());
    prepare(patience, "");
    if (soap_POST(soap_.get(), url().c_str(), action.c_str(), "text/xml; charset=utf-8") != SOAP_OK) failed();
    return finish(body, sink);
}

int Transport::put(const std::string& route, const std::string& header, std::string_view body,
                   std::chrono::seconds patience, const Sink& sink) {
    const SigpipeShield shield(hasTls());
    prepare(patience, header);
    if (soap_PUT(soap_.get(), urlOf(route).c_str(), nullptr, "application/octet-stream") != SOAP_OK) failed();
    return finish(body, sink);
}

int Transport::get(const std::string& route, const std::string& header, std::chrono::seconds patience,
                   const Sink& sink) {
    const SigpipeShield shield(hasTls());
    prepare(patience, header);
    if (soap_GET(soap_.get(), urlOf(route).c_str(), nullptr) != SOAP_OK) failed();
    return receive(sink);
}

int Transport::sendJson(JsonMethod method, const std::string& route, std::string_view body,
                        std::chrono::seconds patience, const Sink& sink) {
    const SigpipeShield shield(hasTls());
    prepare(patience, "");
    const std::string address = urlOf(route);
    if (method == JsonMethod::Delete) {
        if (soap_connect_command(soap_.get(), SOAP_DEL, address.c_str(), nullptr) != SOAP_OK) failed();
        return receive(sink);
    }
    const auto begin = method == JsonMethod::Put ? soap_PUT : soap_POST;
    if (begin(soap_.get(), address.c_str(), nullptr, "application/json") != SOAP_OK) failed();
    return finish(body, sink);
}

// The engine lets the TLS handshake take as long as a reply may, which is too long where there is another address to
// try.
SOAP_SOCKET Transport::open(const char* url, const char* host, int port) {
    const std::pair usual(soap_->recv_timeout, soap_->send_timeout);
    if (isPointless_) soap_->recv_timeout = soap_->send_timeout = soap_->connect_timeout;
    const SOAP_SOCKET socket = defaultOpen_(soap_.get(), url, host, port);
    std::tie(soap_->recv_timeout, soap_->send_timeout) = usual;
    if (soap_valid_socket(socket)) ::fcntl(socket, F_SETFD, FD_CLOEXEC);  // or a broker's programs would inherit it
    return socket;
}

// In pieces that a writable socket takes at once, so that all the waiting is done here.
int Transport::write(const char* bytes, size_t size) {
    constexpr size_t kPiece = 16384;
    if (!isPointless_) return defaultWrite_(soap_.get(), bytes, size);
    for (size_t done = 0; done < size; done += kPiece) {
        pollfd watched{soap_->socket, POLLOUT, 0};
        for (int waited = kSliceInSeconds; ::poll(&watched, 1, 1000 * kSliceInSeconds) == 0;
             waited += kSliceInSeconds) {
            if ((soap_->send_timeout > 0 && waited >= soap_->send_timeout) || isPointless_()) return SOAP_EOF;
        }
        if (const int code = defaultWrite_(soap_.get(), bytes + done, std::min(kPiece, size - done)); code != SOAP_OK)
            return code;
    }
    return SOAP_OK;
}

// The engine gives 0 both for a closed connection and for a silent one, so only the time tells them apart.
size_t Transport::read(char* buffer, size_t size) {
    using Clock = std::chrono::steady_clock;
    const int patience = soap_->recv_timeout;
    if (!isPointless_ || (patience > 0 && patience <= kSliceInSeconds)) return defaultRead_(soap_.get(), buffer, size);
    const Clock::time_point began = Clock::now();
    while (true) {
        const Clock::time_point asked = Clock::now();
        soap_->recv_timeout = kSliceInSeconds;
        const size_t count = defaultRead_(soap_.get(), buffer, size);
        soap_->recv_timeout = patience;
        const bool wasSilent =
            count == 0 && soap_->errnum == 0 && Clock::now() - asked >= std::chrono::seconds(kSliceInSeconds);
        const bool isOverdue = patience > 0 && Clock::now() - began >= std::chrono::seconds(patience);
        if (!wasSilent || isOverdue || isPointless_()) return count;
    }
}

int Transport::finish(std::string_view body, const Sink& sink) {
    hasConnected_ = true;
    hasSent_ = true;
    if (soap_send_raw(soap_.get(), body.data(), body.size()) != SOAP_OK || soap_end_send(soap_.get()) != SOAP_OK)
        failed();
    return receive(sink);
}

int Transport::receive(const Sink& sink) {
    soap* context = soap_.get();
    hasSent_ = true;
    status_ = 0;
    wasToldToRetry_ = false;
    const int code = soap_begin_recv(context);
    if (status_ == 0 || (code != SOAP_OK && code != status_)) failed();
    const bool sized = (context->length > 0 || code != SOAP_OK) && (context->mode & SOAP_ENC_ZLIB) == 0;
    uint64_t left = sized ? context->length : std::numeric_limits<uint64_t>::max();
    while (left > 0 && (context->bufidx < context->buflen || soap_recv(context) == SOAP_OK)) {
        const size_t count = std::min<uint64_t>(left, context->buflen - context->bufidx);
        try {
            sink(status_, {context->buf + context->bufidx, count});
        } catch (...) {
            soap_force_closesock(context);  // or the rest would be taken for the next reply
            throw;
        }
        context->bufidx += count;
        left -= count;
    }
    if (sized && left > 0) failed();
    soap_end_recv(context);
    context->error = SOAP_OK;
    soap_closesock(context);
    return status_;
}

void Transport::failed() const {
    const int cause = soap_->errnum;
    const bool connected = soap_->error != SOAP_TCP_ERROR;
    const bool duringTls = soap_->error == SOAP_SSL_ERROR;
    soap_force_closesock(soap_.get());
    if (!untrusted_.empty()) {
        throw TrustError("the certificate of " + url() + " is refused: " + untrusted_ +
                         "; check the URL's host name, and " +
                         (endpoint_.caFolder.empty() ? "X509_CERT_DIR" : "the CAs in " + endpoint_.caFolder));
    }
    if (duringTls) throw ConnectionError("cannot speak TLS with " + url() + "; is it an https service?");
    const std::string why = cause != 0  ? std::generic_category().message(cause)
                            : connected ? "no answer"
                                        : "no such host";
    throw ConnectionError("cannot reach the service at " + url() + ": " + why + "; is gridgated running?");
}

}  // namespace gridgate::bes
