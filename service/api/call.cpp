#include "service/api/call.h"

#include <fcntl.h>

#include "model/json.h"
#include "service/auth/authenticator.h"
#include "service/auth/tickets.h"
#include "system/fenced_system.h"
#include "system/log.h"

namespace gridgate::api {

Gate::Gate(Authenticator& authenticator, Tickets& tickets, const TimeSource& clock, Path auditFile,
           std::function<bool()> isCutOff)
    : authenticator_(authenticator),
      tickets_(tickets),
      clock_(clock),
      isCutOff_(std::move(isCutOff)),
      auditPath_(std::move(auditFile)) {
    if (auditPath_.empty()) return;
    auditFile_ = Descriptor(::open(auditPath_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640));
    if (!auditFile_) failWithErrno("write the audit log", auditPath_.native());
}

void Gate::audit(const AuditEntry& entry) {
    if (auditFile_) auditFile_.write(toJson(entry).dump() + "\n", auditPath_.native());
}

Call::Call(Gate& gate, const Peer& peer, std::string action)
    : gate_(gate), peer_(peer), entry_{.time = gate.clock_.time(), .from = peer.address, .action = std::move(action)} {}

// The request has taken effect by now, so a failure to audit it can only be logged.
Call::~Call() {
    try {
        gate_.latencies_.add(label_, began_, entry_.result != kAuditOk);
        gate_.audit(entry_);
        gate_.isAuditFailing_ = false;
    } catch (const std::exception& error) {
        if (!gate_.isAuditFailing_.exchange(true)) log::error("requests are going unaudited: {}", error.what());
    }
}

void Call::authenticate(const Secrets& secrets) {
    caller_.reset();
    try {
        caller_ = gate_.authenticator_.admit(peer_, secrets, entry_);
        secrets_ = secrets;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::NotAuthorized && !(secrets.empty() && peer_.certificates.empty()))
            ++gate_.failedLogins_;
        throw;
    }
}

void Call::authenticateByPass(std::string_view pass) {
    caller_.reset();
    caller_ = gate_.authenticator_.admitPass(pass, gate_.clock_.time(), entry_);
}

void Call::authenticateByTicket(TicketKind kind, const std::string& text) {
    caller_.reset();
    Proof proof = gate_.tickets_.redeem(kind, text);
    try {
        caller_ = gate_.authenticator_.admit({peer_.address, proof.certificates}, proof.secrets, entry_);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::NotAuthorized) throw;
        fail(error.kind(), "the credentials that you signed in with are no longer accepted: {}", error.what());
    }
    if (kind == TicketKind::Session)
        caller_->withheld[Right::IssuePass] = "a session cannot renew itself; sign in again";
    certificates_ = std::move(proof.certificates);
    secrets_ = std::move(proof.secrets);
}

Proof Call::proof() const {
    return {certificates_.value_or(peer_.certificates), secrets_};
}

void Call::authenticateIfPossible(const Secrets& secrets) {
    if (!secrets.empty() || !gate_.authenticator_.takesPasswords()) return authenticate(secrets);
    gate_.authenticator_.checkCertificate(peer_);
}

const Caller& Call::authorise(Operation operation) const {
    if (!caller_) fail(ErrorKind::NotAuthorized, "the caller has not been authenticated");
    requireRightsFor(operation, *caller_);
    if (needsTheLead(operation)) requireLead();
    return *caller_;
}

void Call::requireLead() const {
    if (gate_.isCutOff()) fail(ErrorKind::Unavailable, "{}", kCutOff);
}

void checkIdempotencyKey(const std::string& key) {
    constexpr size_t kLongestKey = 256;
    if (key.size() > kLongestKey || key != wellFormed(key))
        fail(ErrorKind::Invalid, "an idempotency key must be UTF-8 text of at most {} bytes", kLongestKey);
}

void checkWait(Seconds longest) {
    if (longest < Seconds(0) || longest > kLongestWait)
        fail(ErrorKind::Invalid, "a wait may last at most {}", readable(kLongestWait));
}

}  // namespace gridgate::api
