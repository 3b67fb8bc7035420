// The bytes of one connection, plain or through TLS. No call waits. For one thread at a time.
#pragma once

#include <openssl/ssl.h>

#include "model/peer.h"
#include "service/http/tls.h"
#include "system/openssl.h"

namespace gridgate::http {

class Stream {
public:
    // What a call has done. If both are zero, the client has finished sending, or the connection has failed.
    struct Progress {
        size_t count = 0;     // the bytes that were moved, or 1 for a handshake that is complete
        uint32_t awaits = 0;  // the epoll events after which the same call should be repeated

        bool hasEnded() const { return count == 0 && awaits == 0; }
    };

    // The socket must not block.
    Stream(Descriptor socket, const TlsContext& tls);
    ~Stream();

    // Without TLS it is complete at once. Once it is, peer() has the client's certificates.
    Progress handshake();
    const Peer& peer() const { return peer_; }
    int descriptor() const { return socket_.get(); }

    Progress read(char* buffer, size_t size);

    // `hasMore` says that further bytes follow at once, and may share a packet with these.
    Progress write(std::string_view bytes, bool hasMore);

    // Whether TLS holds bytes that it has decrypted, of which epoll knows nothing.
    bool hasBufferedInput() const { return tls_ && SSL_has_pending(tls_.get()) == 1; }

    // Whether the client has closed its side, and whether the connection has failed altogether.
    bool hasClientClosed() const;
    bool isBroken() const;

    // Tells the client that nothing more will be sent.
    void endOutput();

private:
    Progress progressOf(ssize_t result, uint32_t events);

    const Descriptor socket_;
    Handle<SSL, SSL_free> tls_;
    Peer peer_;
    bool maySendCloseNotify_ = false;
};

}  // namespace gridgate::http
