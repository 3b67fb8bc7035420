// Gathers notices into messages, and tries each until it is delivered. Each server has a thread of its own while there
// is something for it, so one that hangs delays no other. For one thread.
#pragma once

#include <future>

#include "service/core/context.h"
#include "service/notify/sender.h"

namespace gridgate::notify {

class Courier {
public:
    // `routine` is nudged when a server's turn is over, since more may be due.
    Courier(const Context& context, Routine& routine)
        : context_(context), routine_(routine), sender_(context.settings, context.system) {}

    // Breaks off what is under way, and waits for that.
    ~Courier() { sender_.abandon(); }

    void step();

private:
    void takeTurn(const std::string& server, std::vector<OutgoingMessage> messages);
    void deliver(OutgoingMessage& message) const;

    const Context& context_;
    Routine& routine_;
    Sender sender_;
    std::mutex mutex_;
    std::set<std::string> busy_;
    std::map<std::string, std::future<void>> turns_;  // by server; those that the site allows are few
};

}  // namespace gridgate::notify
