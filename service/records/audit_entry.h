// One line of the audit log: who did what, from where, with what result. docs/site.md describes the members.
#pragma once

#include "model/text.h"
#include "model/time.h"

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
    std::string vo{};
    std::string action{};
    Strings programs{};  // of the jobs that were submitted, without their arguments
    std::vector<Object> objects{};
    std::string result = kAuditOk;

    static void members(auto& self, auto&& visit) {
        visit("Time", self.time);
        visit("From", self.from);
        visit("Identity", self.identity);
        visit("Claimed", self.claimed);
        visit("Account", self.account);
        visit("Vo", self.vo);
        visit("Action", self.action);
        visit("Programs", self.programs);
        visit("Objects", self.objects);
        visit("Result", self.result);
    }
};

}  // namespace gridgate
