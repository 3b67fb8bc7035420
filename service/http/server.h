// Accepts connections, and gives each a thread of its own, so that an idle or waiting client delays nobody.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "config/settings.h"
#include "service/http/budget.h"
#include "service/http/message.h"
#include "service/http/tls.h"

namespace gridgate::http {

class Server {
public:
    Server(Descriptor listening, const CurrentTls& tls, const Limits& limits, Handler handler);

    // Stops reading requests, and waits for those under way to be answered.
    ~Server();

private:
    struct Client {
        Descriptor socket;
        std::jthread thread{};
    };

    void acceptClients(const std::stop_token& stop);
    void admit(Descriptor socket);
    void turnAway(Descriptor socket, const std::string& why);
    void serve(std::list<Client>::iterator client);

    Descriptor listening_;
    const CurrentTls& tls_;
    const Limits& limits_;
    Budget budget_;
    Handler handler_;

    std::mutex mutex_;
    std::condition_variable clientLeft_;
    std::list<Client> clients_;
    std::list<Client> departed_;        // their threads are ending, and have yet to be joined
    std::list<Descriptor> turnedAway_;  // kept open a while, since closing would reset them before they read why
    std::chrono::steady_clock::time_point nextWarning_;
    std::jthread acceptor_;
};

}  // namespace gridgate::http
