// One request on its way through the API: who is calling, and the request's line in the audit log.
//
// A front end makes a Call as soon as a request's head has come, authenticates it, and hands it to one operation. The
// operation checks the caller's rights, and notes what it has acted on. The line is written when the Call is destroyed,
// so every request gets exactly one, even if it was refused before it reached an operation.
#pragma once

#include <atomic>

#include "model/peer.h"
#include "service/api/operations.h"
#include "service/records/audit_entry.h"
#include "service/records/browsing.h"
#include "system/latencies.h"
#include "system/system.h"

namespace gridgate {
class Authenticator;
class Tickets;
}  // namespace gridgate

namespace gridgate::api {

// What all calls share. Threads may share it.
class Gate {
public:
    // With an empty `auditFile` nothing is audited. Throws Error if the file cannot be written.
    Gate(Authenticator& authenticator, Tickets& tickets, const TimeSource& clock, Path auditFile,
         std::function<bool()> isCutOff);

    // Whether this gateway has lost the lead. It then takes only the operations that read, and do not wait.
    bool isCutOff() const { return isCutOff_(); }

    // How long the requests took, by their labels.
    Histograms latencies() const { return latencies_.soFar(); }

    // The requests whose credentials were refused. One that brought none is not counted.
    int64_t failedLogins() const { return failedLogins_; }

private:
    friend class Call;

    void audit(const AuditEntry& entry);

    Authenticator& authenticator_;
    Tickets& tickets_;
    const TimeSource& clock_;
    const std::function<bool()> isCutOff_;
    const Path auditPath_;
    Descriptor auditFile_;
    std::atomic<bool> isAuditFailing_ = false;
    std::atomic<int64_t> failedLogins_ = 0;
    Latencies latencies_;
};

// For one thread at a time.
class Call {
public:
    // `action` is what the audit log calls the request, until describe() knows better.
    Call(Gate& gate, const Peer& peer, std::string action);
    Call(const Call&) = delete;
    ~Call();

    // For front ends.

    // Each throws a NotAuthorized or Forbidden Error if the caller is not admitted.
    void authenticate(const Secrets& secrets);
    void authenticateByPass(std::string_view pass);
    void authenticateByTicket(TicketKind kind, const std::string& text);

    // For a request whose body may carry a password. It authenticates the caller now if the headers' secrets or the
    // certificate settle the matter, and throws if they refuse the caller whatever the body says.
    void authenticateIfPossible(const Secrets& secrets);
    bool isAuthenticated() const { return caller_.has_value(); }

    void describe(std::string action) { entry_.action = std::move(action); }

    // Names the request in the metrics. The names must come from a fixed set.
    void label(std::string name) { label_ = std::move(name); }

    // For a request whose body has just been read, or whose wait is over. That time is the client's choice, and is left
    // out of the metrics.
    void restartClock() { began_ = Latencies::Clock::now(); }

    // For a failure outside an operation, such as a body that cannot be read.
    void noteFailure(std::string_view why) { entry_.result = excerpt(why, 400); }

    // Gives the caller, or throws unless they are authenticated and have the operation's rights. Every operation does
    // this. A front end may do it sooner, so that a caller without the rights is not told what else is wrong.
    const Caller& authorise(Operation operation) const;

    // For operations.

    // Authorises the caller, runs `work` for them, and audits its failure if it throws.
    auto perform(Operation operation, const auto& work) {
        try {
            return work(authorise(operation));
        } catch (const std::exception& error) {
            noteFailure(error.what());
            throw;
        }
    }

    // For an operation that reads, but is about to wait for a change. Throws an Unavailable Error if none can come.
    void requireLead() const;

    // Only inside perform(), or after it.
    const Caller& caller() const { return caller_.value(); }

    // The credentials by which the caller was admitted.
    Proof proof() const;

    // For the audit log, of the jobs that the request submits.
    Strings& programs() { return entry_.programs; }

    // Audits a job or a reservation that the request was about, with what came of it. The reference lasts until the
    // next object is noted.
    AuditEntry::Object& noteObject(std::string_view id, std::string result = kAuditOk) {
        return entry_.objects.emplace_back(AuditEntry::Object{excerpt(id), std::move(result)});
    }

private:
    Gate& gate_;
    const Peer& peer_;
    Latencies::Clock::time_point began_ = Latencies::Clock::now();
    AuditEntry entry_;
    std::string label_ = "other";
    std::optional<Caller> caller_;
    Secrets secrets_;
    std::optional<std::string> certificates_;  // if they are a ticket's, and not the peer's
};

// Throws an Invalid Error unless this text can be an idempotency key.
void checkIdempotencyKey(const std::string& key);

constexpr Seconds kLongestWait(3600);

// Throws an Invalid Error unless a request may wait for that long.
void checkWait(Seconds longest);

}  // namespace gridgate::api
