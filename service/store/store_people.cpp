// What the store has about people: their pool accounts, bans and delegations.
#include "service/store/decoding.h"
#include "service/store/store.h"
#include "system/log.h"

namespace gridgate {

std::vector<Lease> Store::loadLeases() {
    std::vector<Lease> leases;
    const Lock lock(readerMutex_);
    reader_->forEachRow("SELECT account, identity, used FROM leases", {}, [&](const Database::Row& row) {
        leases.push_back({.account = std::string(row.text(0)),
                          .identity = std::string(row.text(1)),
                          .lastUsed = parseTime(row.text(2)).value_or(Time{})});
    });
    return leases;
}

void Store::saveLeases(const std::vector<Lease>& leases) {
    write([&] {
        for (const Lease& each : leases)
            writer_->execute(
                "INSERT INTO leases VALUES (?1, ?2, ?3) ON CONFLICT (account) DO UPDATE SET (identity, used) = (?2, "
                "?3)",
                {each.account, each.identity, formatTime(each.lastUsed)});
    });
}

void Store::removeLease(const std::string& account) {
    write([&] { writer_->execute("DELETE FROM leases WHERE account = ?", {account}); });
}

std::vector<Ban> Store::loadBans() {
    return decodeAll<Ban>(read("SELECT record FROM bans"), name());
}

void Store::saveBan(const std::string& name, const Ban& ban) {
    write([&] { putRecord("bans", "name", name, toJson(ban).dump()); });
}

void Store::removeBan(const std::string& name) {
    write([&] { writer_->execute("DELETE FROM bans WHERE name = ?", {name}); });
}

std::map<std::string, std::string> Store::loadDelegations() {
    std::map<std::string, std::string> texts;
    for (const std::string& id : read("SELECT id FROM delegations")) {
        const std::string sealed = read("SELECT sealed FROM delegations WHERE id = ?", {id}).at(0);
        try {
            texts.emplace(id, sealer_.open(sealed, id));
        } catch (const Error& error) {
            log::error("the delegation {} cannot be used: {}, or have its owner delegate again", id, error.what());
            texts.emplace(id, "");
        }
    }
    return texts;
}

void Store::saveDelegation(const std::string& id, const std::string& text) {
    const std::string sealed = sealer_.seal(text, id);
    write([&] {
        writer_->execute("INSERT INTO delegations VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET sealed = ?2",
                         {id, sealed});
    });
    logHasCredentials_ = true;
}

void Store::removeDelegation(const std::string& id) {
    write([&] { writer_->execute("DELETE FROM delegations WHERE id = ?", {id}); });
    logHasCredentials_ = true;
}

}  // namespace gridgate
