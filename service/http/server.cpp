#include "service/http/server.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include "service/http/connection.h"
#include "system/log.h"

namespace gridgate::http {

Server::Server(Descriptor listening, const CurrentTls& tls, const Limits& limits, Handler handler)
    : listening_(std::move(listening)),
      tls_(tls),
      limits_(limits),
      budget_(limits),
      handler_(std::move(handler)),
      acceptor_([this](const std::stop_token& stop) { acceptClients(stop); }) {}

Server::~Server() {
    acceptor_.request_stop();
    ::shutdown(listening_.get(), SHUT_RDWR);
    acceptor_.join();
    budget_.transit.endWaits();
    budget_.work.endWaits();
    std::unique_lock lock(mutex_);
    for (const int direction : {SHUT_RD, SHUT_RDWR}) {
        for (const Client& client : clients_) ::shutdown(client.socket.get(), direction);
        clientLeft_.wait_for(lock, Seconds(3), [&] { return clients_.empty(); });
    }
    clientLeft_.wait(lock, [&] { return clients_.empty(); });
}

void Server::acceptClients(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
        Descriptor socket(::accept4(listening_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
        if (socket) {
            admit(std::move(socket));
        } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM) {
            std::this_thread::sleep_for(Milliseconds(50));  // until some client has gone
        }
    }
}

void Server::admit(Descriptor socket) {
    const std::lock_guard lock(mutex_);
    departed_.clear();
    if (std::ssize(clients_) >= limits_.connections)
        return turnAway(std::move(socket), "too many connections (limits.connections)");
    const int on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    const auto client = clients_.insert(clients_.end(), Client{std::move(socket)});
    try {
        client->thread = std::jthread([this, client] { serve(client); });
    } catch (const std::system_error& error) {
        turnAway(std::move(client->socket), fmt::format("no thread can be made for a connection: {}", error.what()));
        clients_.erase(client);
    }
}

void Server::turnAway(Descriptor socket, const std::string& why) {
    constexpr size_t kMostKeptOpen = 32;
    const std::string reply = fmt::format(
        "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nRetry-After: 5\r\nContent-Length: {}\r\n\r\n{}\n",
        why.size() + 1, why);
    if (!tls_.get()) ::send(socket.get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    ::shutdown(socket.get(), SHUT_WR);
    turnedAway_.push_back(std::move(socket));
    if (turnedAway_.size() > kMostKeptOpen) turnedAway_.pop_front();
    if (const auto now = std::chrono::steady_clock::now(); now >= nextWarning_) {
        log::warning("clients are being turned away: {}", why);
        nextWarning_ = now + std::chrono::minutes(1);
    }
}

void Server::serve(std::list<Client>::iterator client) {
    try {
        serveConnection(client->socket, tls_.get(), limits_, budget_, handler_);
    } catch (const std::exception& error) {
        log::error("a connection failed: {}", error.what());
    }
    const std::lock_guard lock(mutex_);
    client->socket = Descriptor();
    departed_.splice(departed_.end(), clients_, client);
    clientLeft_.notify_all();
}

}  // namespace gridgate::http
