// The HTTP server. It accepts connections, up to limits.connections, and runs them on an EventLoop.
#pragma once

#include "config/settings.h"
#include "service/http/exchange.h"
#include "service/http/tls.h"

namespace gridgate::http {

class Server {
public:
    // Starts serving at once. Throws Error if it cannot.
    Server(Descriptor listening, const CurrentTls& tls, const Limits& limits, Handler handler);

    // Stops taking requests, ends those that are suspended, and waits until all that are under way have been answered.
    ~Server();

private:
    struct Running;
    class Acceptor;

    const std::unique_ptr<Running> running_;
};

}  // namespace gridgate::http
