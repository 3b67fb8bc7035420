#include "service/auth/bans.h"

namespace gridgate {

Bans::Bans(Store& store) : store_(store) {
    const Lock lock(mutex_);
    for (const Ban& ban : store.loadBans()) bans_[comparableName(ban.name)] = ban;
    index();
}

void Bans::index() {
    std::vector<MapLine> lines;
    lines.reserve(bans_.size());
    for (const auto& [name, ban] : bans_) lines.push_back({name, ""});
    names_ = NameMap(std::move(lines));
}

std::vector<Ban> Bans::all() const {
    const Lock lock(mutex_);
    std::vector<Ban> bans;
    bans.reserve(bans_.size());
    for (const auto& [name, ban] : bans_) bans.push_back(ban);
    return bans;
}

void Bans::add(const Ban& ban) {
    const Lock lock(mutex_);
    store_.saveBan(comparableName(ban.name), ban);
    bans_[comparableName(ban.name)] = ban;
    index();
}

bool Bans::remove(const std::string& name) {
    const Lock lock(mutex_);
    if (!bans_.contains(comparableName(name))) return false;
    store_.removeBan(comparableName(name));
    bans_.erase(comparableName(name));
    index();
    return true;
}

}  // namespace gridgate
