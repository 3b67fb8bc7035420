// Gathers notices into messages, and tries each until it is delivered. For one thread.
#pragma once

#include "service/core/context.h"
#include "service/notify/sender.h"

namespace gridgate::notify {

class Courier {
public:
    explicit Courier(const Context& context) : context_(context), sender_(context.settings, context.system) {}

    // True if it sent any, and more may be due.
    bool step();

    // Any thread may call this.
    void abandon() { sender_.abandon(); }

private:
    void deliver(OutgoingMessage message) const;

    const Context& context_;
    Sender sender_;
};

}  // namespace gridgate::notify
