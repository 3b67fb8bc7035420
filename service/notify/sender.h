// Hands a message to the mail server or a webhook. Threads may share it. Failures are thrown as Error.
#pragma once

#include <atomic>

#include "config/settings.h"
#include "service/records/notice.h"
#include "system/system.h"

namespace gridgate::notify {

class Sender {
public:
    // Checks the settings, and reads the secrets. One for signing is made if a webhook may need it.
    Sender(const Settings& settings, System& system);

    void send(const OutgoingMessage& message) const;

    // What is under way fails soon, and all that follows at once.
    void abandon() { isAbandoned_ = true; }

private:
    class Exchange;

    void mail(const OutgoingMessage& message) const;
    void post(const OutgoingMessage& message) const;

    const NotifySettings& settings_;
    const System& system_;
    std::string password_;
    std::string key_;
    std::atomic<bool> isAbandoned_ = false;
};

}  // namespace gridgate::notify
