#include "service/http/stream.h"

#include <netdb.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "service/http/response_writer.h"
#include "system/log.h"

namespace gridgate::http {
namespace {

constexpr size_t kMostAtOnce = 64 * kMiB;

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

Stream::Stream(Descriptor socket, const TlsContext& tls) : socket_(std::move(socket)), peer_{addressOf(socket_)} {
    if (!tls) return;
    tls_.reset(SSL_new(tls.get()));
    if (!tls_ || SSL_set_fd(tls_.get(), socket_.get()) != 1) throw std::bad_alloc();
}

Stream::~Stream() {
    if (maySendCloseNotify_) SSL_shutdown(tls_.get());
}

// `events` is what a plain socket would wait for. TLS says for itself, since it may have to read in order to write.
Stream::Progress Stream::progressOf(ssize_t result, uint32_t events) {
    if (result > 0) return {.count = static_cast<size_t>(result)};
    if (!tls_) return {.awaits = result < 0 && (errno == EAGAIN || errno == EINTR) ? events : 0};
    const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
    if (error == SSL_ERROR_WANT_READ) return {.awaits = EPOLLIN};
    if (error == SSL_ERROR_WANT_WRITE) return {.awaits = EPOLLOUT};
    maySendCloseNotify_ = maySendCloseNotify_ && error == SSL_ERROR_ZERO_RETURN;
    return {};
}

Stream::Progress Stream::handshake() {
    if (!tls_) return {.count = 1};
    ERR_clear_error();
    const Progress progress = progressOf(SSL_accept(tls_.get()), EPOLLIN);
    if (progress.hasEnded() && ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
        char unread[8192];  // closing with the request unread would reset the connection
        ::recv(socket_.get(), unread, sizeof unread, 0);
        ResponseWriter writer({}, {.status = 400, .body = std::string("this port speaks TLS; use https://\n")}, false);
        const std::string_view reply = writer.pending();
        ::send(socket_.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    }
    if (progress.hasEnded() && ERR_peek_error() != 0) log::info("no TLS with {}: {}", peer_.address, opensslReason());
    if (progress.count == 0) return progress;

    maySendCloseNotify_ = true;
    if (X509* own = SSL_get0_peer_certificate(tls_.get())) {
        peer_.certificates = derOf(own);
        const STACK_OF(X509)* chain = SSL_get_peer_cert_chain(tls_.get());
        for (int i = 0; i < sk_X509_num(chain); ++i) peer_.certificates += derOf(sk_X509_value(chain, i));
    }
    return progress;
}

Stream::Progress Stream::read(char* buffer, size_t size) {
    if (!tls_) return progressOf(::recv(socket_.get(), buffer, size, 0), EPOLLIN);
    ERR_clear_error();
    return progressOf(SSL_read(tls_.get(), buffer, static_cast<int>(size)), EPOLLIN);
}

Stream::Progress Stream::write(std::string_view bytes, bool hasMore) {
    const size_t size = std::min(bytes.size(), kMostAtOnce);
    if (!tls_)
        return progressOf(::send(socket_.get(), bytes.data(), size, MSG_NOSIGNAL | (hasMore ? MSG_MORE : 0)), EPOLLOUT);
    ERR_clear_error();
    return progressOf(SSL_write(tls_.get(), bytes.data(), static_cast<int>(size)), EPOLLOUT);
}

bool Stream::hasClientClosed() const {
    pollfd watched{socket_.get(), POLLRDHUP, 0};
    return ::poll(&watched, 1, 0) > 0;
}

bool Stream::isBroken() const {
    pollfd watched{socket_.get(), 0, 0};  // a failure is reported without being asked for
    return ::poll(&watched, 1, 0) > 0;
}

void Stream::endOutput() {
    if (std::exchange(maySendCloseNotify_, false)) SSL_shutdown(tls_.get());
    ::shutdown(socket_.get(), SHUT_WR);
}

}  // namespace gridgate::http
