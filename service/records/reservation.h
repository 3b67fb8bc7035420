// A reservation that was made, or tried, through this service.
#pragma once

#include <memory>
#include <unordered_map>

#include "backends/backend.h"

namespace gridgate {

struct Reservation {
    std::string tag;
    std::string owner;  // an identity
    std::string key;    // the idempotency key, if any
    std::string document;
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
        visit("Changed", self.changed);
        visit("Granted", self.granted);
        visit("Cancelled", self.cancelled);
        visit("Superseded", self.superseded);
        visit("Lookalikes", self.lookalikes);
        visit("Info", self.info);
    }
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
