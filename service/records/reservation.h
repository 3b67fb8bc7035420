// A reservation that was made, or tried, through this service.
#pragma once

#include <memory>
#include <unordered_map>

#include "backends/backend.h"

namespace gridgate {

// A change whose command has been given, or is about to be, and whose outcome is not known yet.
struct PendingChange {
    std::string terms{};  // these two replace the reservation's own if the change takes effect
    Strings standIns{};
    bool remakes = false;  // the reservation is being removed and ordered again

    static void members(auto& self, auto&& visit) {
        visit("Terms", self.terms);
        visit("StandIns", self.standIns);
        visit("Remakes", self.remakes);
    }
};

struct Reservation {
    std::string tag;
    std::string owner;  // an identity
    std::string key;    // the idempotency key, if any
    std::string document;
    std::string terms;  // the ARDL of what it has been changed to, if it has
    Strings standIns;   // accounts that the scheduler lets in only because its identities may get them
    std::optional<PendingChange> pending;
    std::optional<Seconds> provisional;  // as it was asked for; info.lapseTime says whether it still is
    std::string forJob;                  // the activity that it was made for, and is given back after
    Instant changed;
    bool granted = false;  // until then it is an intent, and `info` says what was asked for
    bool cancelled = false;
    bool superseded = false;  // an intent whose request was made again; if it lands after all, it is one too many
    Strings lookalikes;       // reservations that would pass for it, but were there before
    ReservationInfo info;

    static void members(auto& self, auto&& visit) {
        visit("Tag", self.tag);
        visit("Owner", self.owner);
        visit("Key", self.key);
        visit("Document", self.document);
        visit("Terms", self.terms);
        visit("StandIns", self.standIns);
        visit("Pending", self.pending);
        visit("Provisional", self.provisional);
        visit("ForJob", self.forJob);
        visit("Changed", self.changed);
        visit("Granted", self.granted);
        visit("Cancelled", self.cancelled);
        visit("Superseded", self.superseded);
        visit("Lookalikes", self.lookalikes);
        visit("Info", self.info);
    }

    // What the scheduler says of it, with the members that only gridgate knows.
    ReservationInfo completed(ReservationInfo listed) const;
};

// All that this service made or tried, at one moment.
class OwnReservations {
public:
    using ByTag = std::map<std::string, std::shared_ptr<const Reservation>>;

    OwnReservations() = default;
    explicit OwnReservations(const ByTag& byTag);

    const std::vector<std::shared_ptr<const Reservation>>& all() const { return all_; }

    // Null if it was made outside gridgate. If the scheduler has reused the name, this is the latest to have it.
    const Reservation* named(std::string_view name) const;

private:
    std::vector<std::shared_ptr<const Reservation>> all_;
    std::unordered_map<std::string_view, const Reservation*> byName_;
};

}  // namespace gridgate
