// One end of a socket pair between two of our processes. It carries messages: some strings, and perhaps a descriptor.
// For one thread at a time. Failures are thrown as an Unavailable Error.
#pragma once

#include "model/text.h"
#include "system/descriptor.h"

namespace gridgate {

struct Message {
    Strings words{};
    Descriptor file{};
};

class Channel {
public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

    static std::pair<Descriptor, Descriptor> newPair();

    const Descriptor& socket() const { return socket_; }

    Descriptor release() { return std::move(socket_); }

    // For each part of a message; after that, sending or receiving fails.
    void limitWaitsTo(Seconds patience) const;

    void send(const Message& message) const;

    // Nothing if the other end has closed. A message of more than `mostBytes` is a failure.
    std::optional<Message> receive(size_t mostBytes) const;

private:
    std::string receiveExactly(size_t size) const;

    Descriptor socket_;
};

}  // namespace gridgate
