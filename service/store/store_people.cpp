// What the store has about people: their pool accounts, bans and delegations.
#include "service/store/decoding.h"
#include "service/store/store.h"
#include "system/log.h"

namespace gridgate {

std::vector<Lease> Store::loadLeases() {
    return decodeAll<Lease>(
        read("SELECT json_object('Account', account, 'Identity', identity, 'LastUsed', used) FROM leases"),
        writer_.path());
}

void Store::saveLeases(const std::vector<Lease>& leases) {
    write([&] {
        for (const Lease& each : leases)
            writer_.run("INSERT OR REPLACE INTO leases VALUES (?, ?, ?)",
                        {each.account, each.identity, formatTime(each.lastUsed)});
    });
}

void Store::removeLease(const std::string& account) {
    write([&] { writer_.run("DELETE FROM leases WHERE account = ?", {account}); });
}

std::vector<Ban> Store::loadBans() {
    return decodeAll<Ban>(read("SELECT record FROM bans"), writer_.path());
}

void Store::saveBan(const std::string& name, const Ban& ban) {
    write([&] { writer_.run("INSERT OR REPLACE INTO bans VALUES (?, ?)", {name, toJson(ban).dump()}); });
}

void Store::removeBan(const std::string& name) {
    write([&] { writer_.run("DELETE FROM bans WHERE name = ?", {name}); });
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
    write([&] { writer_.run("INSERT OR REPLACE INTO delegations VALUES (?, ?)", {id, sealed}); });
    logHasCredentials_ = true;
}

void Store::removeDelegation(const std::string& id) {
    write([&] { writer_.run("DELETE FROM delegations WHERE id = ?", {id}); });
    logHasCredentials_ = true;
}

}  // namespace gridgate
