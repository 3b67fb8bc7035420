#include "service/http/stream.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include "system/log.h"

namespace gridgate::http {
namespace {

constexpr size_t kMostAtOnce = 64 * kMiB;

constexpr std::string_view kUseHttps =
    "HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 35\r\n\r\nthis port speaks TLS; use https://\n";

std::string addressOf(const Descriptor& socket) {
    sockaddr_storage storage{};
    socklen_t length = sizeof storage;
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    char host[NI_MAXHOST] = "";
    if (::getpeername(socket.get(), address, &length) == 0)
        ::getnameinfo(address, length, host, sizeof host, nullptr, 0, NI_NUMERICHOST);
    return host;
}

std::string derOf(X509* certificate) {
    std::string der(i2d_X509(certificate, nullptr), '\0');
    auto* bytes = reinterpret_cast<unsigned char*>(der.data());
    i2d_X509(certificate, &bytes);
    return der;
}

}  // namespace

Stream::Stream(const Descriptor& socket, const TlsContext& tls) : socket_(socket) {
    if (!tls) return;
    tls_.reset(SSL_new(tls.get()));
    if (!tls_ || SSL_set_fd(tls_.get(), socket.get()) != 1) throw std::bad_alloc();
}

Stream::~Stream() {
    if (tls_ && !broken_) SSL_shutdown(tls_.get());
}

std::optional<Peer> Stream::open(Clock::time_point deadline) {
    Peer peer{addressOf(socket_)};
    if (!tls_) return peer;
    if (untilDone(POLLIN, deadline, [&] { return SSL_accept(tls_.get()); }) <= 0) {
        if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
            char unread[8192];  // closing with the request unread would reset the connection
            ::recv(socket_.get(), unread, sizeof unread, 0);
            ::send(socket_.get(), kUseHttps.data(), kUseHttps.size(), MSG_NOSIGNAL);
        }
        if (ERR_peek_error() != 0) log::info("no TLS with {}: {}", peer.address, opensslReason());
        return std::nullopt;
    }
    if (X509* own = SSL_get0_peer_certificate(tls_.get())) {
        peer.certificates = derOf(own);
        const STACK_OF(X509)* chain = SSL_get_peer_cert_chain(tls_.get());
        for (int i = 0; i < sk_X509_num(chain); ++i) peer.certificates += derOf(sk_X509_value(chain, i));
    }
    return peer;
}

bool Stream::becomesReadable(Milliseconds within) const {
    return (tls_ && SSL_has_pending(tls_.get()) == 1) || socket_.becomesReadable(within);
}

size_t Stream::read(char* buffer, size_t size, Clock::time_point deadline) {
    if (Clock::now() >= deadline) return 0;
    return untilDone(POLLIN, deadline, [&]() -> ssize_t {
        return tls_ ? SSL_read(tls_.get(), buffer, static_cast<int>(size)) : ::recv(socket_.get(), buffer, size, 0);
    });
}

bool Stream::write(std::string_view bytes, Milliseconds patience) {
    while (!bytes.empty()) {
        const int size = static_cast<int>(std::min(bytes.size(), kMostAtOnce));
        const int sent = untilDone(POLLOUT, Clock::now() + patience, [&]() -> ssize_t {
            return tls_ ? SSL_write(tls_.get(), bytes.data(), size)
                        : ::send(socket_.get(), bytes.data(), size, MSG_NOSIGNAL);
        });
        if (sent == 0) return false;
        bytes.remove_prefix(sent);
    }
    return true;
}

int Stream::untilDone(short events, Clock::time_point deadline, const std::function<ssize_t()>& call) {
    while (true) {
        if (tls_) ERR_clear_error();
        const auto result = static_cast<int>(call());
        if (result > 0) return result;
        bool mustWait = result < 0 && (errno == EAGAIN || errno == EINTR);
        if (tls_) {
            const int error = SSL_get_error(tls_.get(), result);
            mustWait = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
            events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
            broken_ = !mustWait && error != SSL_ERROR_ZERO_RETURN;
        }
        const int64_t left = std::chrono::ceil<Milliseconds>(deadline - Clock::now()).count();
        if (!mustWait || left <= 0) return 0;
        pollfd watched{socket_.get(), events, 0};
        ::poll(&watched, 1, static_cast<int>(std::min<int64_t>(left, std::numeric_limits<int>::max())));
    }
}

}  // namespace gridgate::http
