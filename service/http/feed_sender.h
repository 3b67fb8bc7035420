// Sends the feeds of all listeners, on one thread of its own. Any thread may call it.
//
// A feed never blocks, so it needs none of the EventLoop's threads. Keeping the feeds apart means that a change which
// thousands of listeners must hear of delays no request. A listener costs an entry in epoll, and one piece of its feed
// while its socket is full.
#pragma once

#include <thread>
#include <unordered_map>

#include "service/http/allowance.h"
#include "service/http/message.h"
#include "service/http/stream.h"

namespace gridgate::http {

class FeedSender {
public:
    // A connection whose response has been sent up to its body.
    struct Listener {
        std::unique_ptr<Stream> stream;
        Allowance::Grant place;
        std::shared_ptr<Feed> feed;
        bool isChunked;
    };

    // A listener that takes no bytes for `patience` is dropped. Throws Error if it cannot have its descriptors.
    explicit FeedSender(Milliseconds patience);

    // Ends every feed, without waiting for its listener.
    ~FeedSender();

    void adopt(Listener listener);

private:
    using Clock = std::chrono::steady_clock;
    using Id = uint64_t;

    struct Entry {
        Listener listener;
        std::string unsent{};
        uint32_t awaits = 0;  // the epoll events that the socket needs before it takes more
        bool isEnding = false;
        Clock::time_point lastSent = Clock::now();
    };

    void run(const std::stop_token& stop);
    void wake(Id id);
    std::vector<Id> takeWoken();
    void serve(Id id);
    void drop(Id id);
    bool send(Id id, Entry& entry);
    bool watch(int operation, Id id, const Entry& entry) const;

    const Milliseconds patience_;
    const Descriptor epoll_;
    const Descriptor doorbell_;

    Mutex mutex_;
    std::vector<Listener> adopted_ GUARDED_BY(mutex_);
    std::vector<Id> woken_ GUARDED_BY(mutex_);

    std::unordered_map<Id, Entry> entries_;  // this and lastId_ are the thread's own
    Id lastId_ = 0;
    std::jthread thread_;
};

}  // namespace gridgate::http
