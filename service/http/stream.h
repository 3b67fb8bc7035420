// The bytes of one connection, plain or through TLS, with a limit on every wait. For one thread.
#pragma once

#include <openssl/ssl.h>

#include "service/http/message.h"
#include "service/http/tls.h"
#include "system/openssl.h"

namespace gridgate::http {

class Stream {
public:
    using Clock = std::chrono::steady_clock;

    // The socket must not block.
    Stream(const Descriptor& socket, const TlsContext& tls);
    ~Stream();

    // Does any handshake. Nothing if that fails.
    std::optional<Peer> open(Clock::time_point deadline);

    bool becomesReadable(Milliseconds within) const;

    // 0 at the end, at a failure, or when the time is up.
    size_t read(char* buffer, size_t size, Clock::time_point deadline);

    // False if the client has gone, or takes nothing for that long.
    bool write(std::string_view bytes, Milliseconds patience);

private:
    // Repeats a call until it need not wait. `events` is what a plain socket waits for.
    int untilDone(short events, Clock::time_point deadline, const std::function<ssize_t()>& call);

    const Descriptor& socket_;
    Handle<SSL, SSL_free> tls_;
    bool broken_ = false;
};

}  // namespace gridgate::http
