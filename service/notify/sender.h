// Hands a message to the mail server or a webhook. Threads may share it. Failures are thrown as Error.
#pragma once

#include <atomic>

#include "config/settings.h"
#include "service/records/notice.h"
#include "system/mutex.h"
#include "system/system.h"

namespace gridgate::notify {

constexpr const char* kSecretFile = "webhook-secret";  // in state_dir, unless the site names another

// The text of such a file.
std::string newSecret();

class Sender {
public:
    // Checks the settings, and reads the secrets. One for signing is made if a webhook may need it.
    Sender(const Settings& settings, System& system);

    // Throws an Invalid Error if the receiver has refused this message or its address for good, and a
    // transfer::ServerBusy if it has asked for a pause.
    void send(const OutgoingMessage& message) const;

    // What is under way fails soon, and all that follows at once.
    void abandon() { isAbandoned_ = true; }

private:
    class Exchange;

    void mail(const OutgoingMessage& message) const;
    void post(const OutgoingMessage& message) const;

    std::string key() const;

    const NotifySettings& settings_;
    const std::function<std::string()> findKey_;
    const System& system_;
    std::string password_;
    mutable Mutex mutex_;
    mutable std::string key_ GUARDED_BY(mutex_);
    std::atomic<bool> isAbandoned_ = false;
};

}  // namespace gridgate::notify
