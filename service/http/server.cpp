#include "service/http/server.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "service/http/connection.h"
#include "system/log.h"

namespace gridgate::http {

struct Server::Running {
    Running(const Limits& limits, Handler handler) : shared{limits, std::move(handler)} {}

    Connection::Shared shared;
    EventLoop loop;
};

class Server::Acceptor : public EventLoop::Source {
public:
    Acceptor(Descriptor listening, const CurrentTls& tls, Running& server)
        : listening_(std::move(listening)), tls_(tls), shared_(server.shared), loop_(server.loop) {}

    std::optional<EventLoop::Wait> resume() override {
        while (!shared_.isStopping) {
            Descriptor socket(::accept4(listening_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
            if (!socket) {
                const bool lacksRoom = errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS;
                return lacksRoom ? EventLoop::Wait{0, EventLoop::Clock::now() + Milliseconds(50)}
                                 : EventLoop::Wait{EPOLLIN};
            }
            try {
                admit(std::move(socket));
            } catch (const std::exception& error) {
                warn(error.what());
            }
        }
        return std::nullopt;
    }

private:
    void admit(Descriptor socket) {
        Allowance::Grant place = shared_.budget.connections.take(1);
        if (!place) return turnAway(std::move(socket));
        const int on = 1;
        ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

        // A new socket is writable, so the connection is resumed at once.
        loop_.add(socket.get(), {EPOLLOUT}, [&](EventLoop::Waker wake) {
            return std::make_unique<Connection>(std::move(socket), tls_.get(), shared_, std::move(place),
                                                std::move(wake));
        });
    }

    // A TLS client is told nothing, since a handshake costs what the limit is there to save.
    void turnAway(Descriptor socket) {
        constexpr size_t kMostKeptOpen = 32;
        const std::string why = "too many connections (limits.connections)";
        ResponseWriter writer({}, errorResponse(503, ProtocolError(503, why)), false);
        const std::string_view reply = writer.pending();
        if (!tls_.get()) ::send(socket.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
        ::shutdown(socket.get(), SHUT_WR);
        turnedAway_.push_back(std::move(socket));
        if (turnedAway_.size() > kMostKeptOpen) turnedAway_.pop_front();
        warn(why);
    }

    void warn(const std::string& why) {
        if (EventLoop::Clock::now() < nextWarning_) return;
        log::warning("clients are being turned away: {}", why);
        nextWarning_ = EventLoop::Clock::now() + std::chrono::minutes(1);
    }

    const Descriptor listening_;
    const CurrentTls& tls_;
    Connection::Shared& shared_;
    EventLoop& loop_;
    std::list<Descriptor> turnedAway_;  // kept open a while, since closing would reset them before they had read why
    EventLoop::Clock::time_point nextWarning_;
};

Server::Server(Descriptor listening, const CurrentTls& tls, const Limits& limits, Handler handler)
    : running_(std::make_unique<Running>(limits, std::move(handler))) {
    if (::fcntl(listening.get(), F_SETFL, O_NONBLOCK) != 0) failWithErrno("set up", "the listening socket");
    running_->loop.add(listening.get(), {EPOLLIN}, [&](const EventLoop::Waker&) {
        return std::make_unique<Acceptor>(std::move(listening), tls, *running_);
    });
}

Server::~Server() {
    running_->shared.isStopping = true;
    running_->loop.wakeAll();
}

}  // namespace gridgate::http
