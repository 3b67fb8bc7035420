// The links and sessions by which a browser acts for its user. Threads may share it.
//
// A ticket is a random text that stands for the credentials with which it was asked for. Those are checked again at
// each use, so a ticket ends when its token expires, its certificate is revoked, its password is changed or its owner
// is banned. They are stored encrypted with a key that is made from the ticket, which is itself not stored. So the
// store alone gives nothing away, and a session outlasts a restart or a failover.
#pragma once

#include "service/records/browsing.h"
#include "service/store/store.h"

namespace gridgate {

class Tickets {
public:
    Tickets(Store& store, const TimeSource& clock) : store_(store), clock_(clock) {}

    // Of one person's tickets, only the newest fifty are kept.
    Ticket issue(TicketKind kind, const std::string& identity, const Proof& proof);

    // A link is used up by this. Throws a NotAuthorized Error for a ticket that is unknown, or has expired.
    Proof redeem(TicketKind kind, const std::string& text);

    void endSession(const std::string& text);

private:
    Store& store_;
    const TimeSource& clock_;
};

}  // namespace gridgate
