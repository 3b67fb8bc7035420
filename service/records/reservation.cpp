#include "service/records/reservation.h"

namespace gridgate {

ReservationInfo Reservation::completed(ReservationInfo listed) const {
    listed.label = info.label;
    listed.owner = info.owner;
    listed.queue = info.queue;
    listed.gpus = info.gpus;
    listed.gpuModel = info.gpuModel;
    listed.identities = info.identities;
    listed.lapseTime = info.lapseTime;
    listed.key = provisional ? key : "";
    const std::set<std::string> hidden(standIns.begin(), standIns.end());
    std::erase_if(listed.users, [&](const std::string& user) { return hidden.contains(user); });
    return listed;
}

OwnReservations::OwnReservations(const ByTag& byTag) {
    all_.reserve(byTag.size());
    byName_.reserve(byTag.size());
    for (const auto& [tag, own] : byTag) {
        all_.push_back(own);
        if (!own->granted) continue;
        const Reservation*& latest = byName_[own->info.reservationName];
        if (latest == nullptr || own->changed > latest->changed) latest = own.get();
    }
}

const Reservation* OwnReservations::named(std::string_view name) const {
    const auto found = byName_.find(name);
    return found == byName_.end() ? nullptr : found->second;
}

}  // namespace gridgate
