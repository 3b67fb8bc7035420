// The record of who did what, from where, with what result: a line of JSON for each request.
#pragma once

#include <atomic>

#include "model/text.h"
#include "system/system.h"

namespace gridgate {

constexpr const char* kAuditOk = "ok";

struct AuditEntry {
    struct Object {
        std::string id{};
        std::string result = kAuditOk;

        static void members(auto& self, auto&& visit) {
            visit("ID", self.id);
            visit("Result", self.result);
        }
    };

    Time time{};
    std::string from{};
    std::string identity{};
    std::string claimed{};  // an identity that was not proven
    std::string account{};
    std::string action{};
    std::vector<Object> objects{};
    std::string result = kAuditOk;
    std::string operation = "other";  // not a member; one of a fixed few, for the metrics

    static void members(auto& self, auto&& visit) {
        visit("Time", self.time);
        visit("From", self.from);
        visit("Identity", self.identity);
        visit("Claimed", self.claimed);
        visit("Account", self.account);
        visit("Action", self.action);
        visit("Objects", self.objects);
        visit("Result", self.result);
    }
};

// Threads may share it.
class AuditLog {
public:
    // Without a file it keeps nothing. Throws Error if the file cannot be written.
    explicit AuditLog(Path file);

    // The request has taken effect by now, so a failure is only logged.
    void write(const AuditEntry& entry);

private:
    Path path_;
    Descriptor file_;
    std::atomic<bool> failing_ = false;
};

}  // namespace gridgate
