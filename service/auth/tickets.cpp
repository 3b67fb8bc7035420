#include "service/auth/tickets.h"

#include "model/json.h"
#include "system/hmac.h"
#include "system/random.h"

namespace gridgate {
namespace {

constexpr Seconds kLinkLasts = std::chrono::minutes(10);
constexpr Seconds kSessionLasts = std::chrono::hours(12);

std::string rowOf(TicketKind kind, const std::string& text) {
    return hmacOf(nameOf(kind), text);
}

Sealer sealerFor(const std::string& text) {
    return {hmacOf("key", text), "the ticket"};
}

// In base64, since a password need not be UTF-8.
std::string textOf(const Proof& proof) {
    Json secrets = Json::array();
    for (const auto& [user, text] : proof.secrets)
        secrets.push_back({user ? Json(toBase64(*user)) : Json(), toBase64(text)});
    return Json::array({toBase64(proof.certificates), secrets}).dump();
}

Proof proofIn(const std::string& text) {
    const auto bytes = [](const Json& value) { return fromBase64(value.get<std::string>()).value_or(""); };
    const Json stored = Json::parse(text);
    Proof proof{bytes(stored.at(0))};
    for (const Json& each : stored.at(1))
        proof.secrets.push_back(
            {each.at(0).is_null() ? std::nullopt : std::optional(bytes(each.at(0))), bytes(each.at(1))});
    return proof;
}

}  // namespace

Ticket Tickets::issue(TicketKind kind, const std::string& identity, const Proof& proof) {
    const Time now = clock_.time();
    Ticket ticket{randomHex(32), now + (kind == TicketKind::Link ? kLinkLasts : kSessionLasts)};
    const std::string row = rowOf(kind, ticket.text);
    store_.saveTicket(row, identity, ticket.expires, sealerFor(ticket.text).seal(textOf(proof), row), now);
    return ticket;
}

Proof Tickets::redeem(TicketKind kind, const std::string& text) {
    const std::string row = rowOf(kind, text);
    const std::optional<std::string> sealed = store_.findTicket(row, clock_.time());
    if (kind == TicketKind::Link && (!sealed || !store_.removeTicket(row)))
        fail(ErrorKind::NotAuthorized, "this link has been used, or has expired; gridgate dashboard gives a new one");
    if (!sealed) fail(ErrorKind::NotAuthorized, "this session has ended; sign in again");
    return proofIn(sealerFor(text).open(*sealed, row));
}

void Tickets::endSession(const std::string& text) {
    store_.removeTicket(rowOf(TicketKind::Session, text));
}

}  // namespace gridgate
