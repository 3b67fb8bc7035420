// Empties the store's outbox: makes messages of the notices that have gathered, and tries each until it is delivered.
//
// Notices are debounced. A batch is closed once no notice has joined it for notify.gather, or after ten times that.
// Each server has a thread of its own while there are messages for it, so a server that hangs delays no other.
#pragma once

#include <future>

#include "service/notify/sender.h"
#include "service/store/store.h"
#include "system/mutex.h"
#include "system/periodic_task.h"

namespace gridgate::notify {

class OutboxSender {
public:
    // Throws Error for bad settings, or a secret that cannot be read.
    OutboxSender(const Settings& settings, System& system, Store& store)
        : settings_(settings), clock_(system), store_(store), sender_(settings, system) {}

    // Breaks off what is under way, and waits for that.
    ~OutboxSender() { sender_.abandon(); }

    PeriodicTask& task() { return task_; }

private:
    void step();
    void takeTurn(const std::string& server, std::vector<OutgoingMessage> messages);
    void deliver(OutgoingMessage& message) const;

    const Settings& settings_;
    const TimeSource& clock_;
    Store& store_;
    Sender sender_;
    PeriodicTask task_{"delivering messages", {.interval = Seconds(1), .idleFactor = 2}, [this] { step(); }};
    Mutex mutex_;
    std::set<std::string> busy_ GUARDED_BY(mutex_);
    std::map<std::string, std::future<void>> turns_
        GUARDED_BY(mutex_);  // by server; those that the site allows are few
};

}  // namespace gridgate::notify
