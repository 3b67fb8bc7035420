#include "service/auth/account_map.h"

#include "system/accounts.h"

namespace gridgate {
namespace {

// Empty if it may.
std::string whyNotForJobs(const std::string& account, const Settings& settings) {
    try {
        findAccountForJobs(account, settings);
        return "";
    } catch (const Error& error) {
        return error.what();
    }
}

}  // namespace

AccountMap::AccountMap(std::string_view gridmap, const Settings& settings)
    : settings_(settings), names_(gridmap, MapKind::Accounts, settings.auth.gridmap) {
    std::set<std::string> named;
    for (const MapLine& line : names_.lines()) {
        if (line.account.starts_with('.')) pools_[line.account];
        named.insert(line.account);
    }
    if (pools_.empty()) return;
    const Strings all = allAccountNames();
    for (const std::string& account : std::set(all.begin(), all.end())) {
        for (auto& [pool, members] : pools_) {
            // One that a line gives to somebody by name is not the pool's to give.
            if (coversAccount(pool, account) && !named.contains(account) && whyNotForJobs(account, settings).empty())
                members.push_back(account);
        }
    }
}

Strings AccountMap::unusableAccounts() const {
    std::set<std::string> faults;
    for (const MapLine& line : names_.lines()) {
        if (!pools_.contains(line.account)) faults.insert(whyNotForJobs(line.account, settings_));
    }
    for (const auto& [pool, members] : pools_) {
        if (members.empty()) faults.insert(fmt::format("the pool {} has no accounts", pool));
    }
    faults.erase("");
    return {faults.begin(), faults.end()};
}

Strings AccountMap::everyAccount() const {
    std::set<std::string> accounts;
    for (const MapLine& line : names_.lines()) {
        if (!pools_.contains(line.account)) accounts.insert(line.account);
    }
    for (const auto& [pool, members] : pools_) accounts.insert(members.begin(), members.end());
    return {accounts.begin(), accounts.end()};
}

std::set<std::string> AccountMap::possibleAccountsOf(const std::string& identity) const {
    std::set<std::string> accounts;
    for (const MapLine* line : names_.possibleFor(identity)) {
        const auto pool = pools_.find(line->account);
        if (pool != pools_.end()) accounts.insert(pool->second.begin(), pool->second.end());
        if (pool == pools_.end() && whyNotForJobs(line->account, settings_).empty()) accounts.insert(line->account);
    }
    return accounts;
}

std::vector<PoolUse> AccountMap::pools(const Leases& leases) const {
    std::vector<PoolUse> all;
    all.reserve(pools_.size());
    for (const auto& [name, accounts] : pools_)
        all.push_back({name.substr(1), std::ssize(accounts), leases.freeAmong(accounts)});
    return all;
}

Strings AccountMap::poolAccounts() const {
    Strings all;
    for (const auto& [name, accounts] : pools_) all.insert(all.end(), accounts.begin(), accounts.end());
    return all;
}

Leases::Held AccountMap::accountOf(const Identity& identity, Leases& leases) const {
    const MapLine* line = names_.find(identity);
    if (line == nullptr) {
        fail(ErrorKind::Forbidden, "{} is not mapped to an account here; ask the site's administrator{}", identity.name,
             identity.whyIgnored.empty() ? "" : ". Your VOMS attributes do not count: " + identity.whyIgnored);
    }
    if (const auto pool = pools_.find(line->account); pool != pools_.end()) {
        const bool needsOne = !identity.withheld.contains(Right::Create);
        Leases::Held leased = leases.take(identity.name, pool->second, needsOne);
        if (!leased.account.empty() || !needsOne) return leased;
        fail(ErrorKind::LimitReached,
             "the pool {} has no free account among its {} for {}; ask the site's administrator", pool->first,
             pool->second.size(), identity.name);
    }
    if (const Lock lock(mutex_); vetted_.contains(line->account)) return {line->account};
    findAccountForJobs(line->account, settings_);
    const Lock lock(mutex_);
    return {*vetted_.insert(line->account).first};
}

}  // namespace gridgate
