// The documents of `gridgate admin`, and of a caller's delegation. Like the Info documents, they list their members
// once.
#pragma once

#include "model/text.h"
#include "model/time.h"

namespace gridgate {

// What is to be drained or resumed. With both lists empty it is the whole service.
struct DrainScope {
    Strings queues{};
    Strings vos{};

    static void members(auto& self, auto&& visit) {
        visit("Queues", self.queues);
        visit("Vos", self.vos);
    }
};

// What takes no new jobs or reservations.
struct Draining {
    bool isAccepting = true;  // the service as a whole
    Strings queues{};
    Strings vos{};

    static void members(auto& self, auto&& visit) {
        visit("Accepting", self.isAccepting);
        visit("DrainedQueues", self.queues);
        visit("DrainedVos", self.vos);
    }

    // Such as "queue gpu".
    Strings parts() const {
        Strings all = isAccepting ? Strings() : Strings{"the whole service"};
        for (const std::string& queue : queues) all.push_back("queue " + queue);
        for (const std::string& vo : vos) all.push_back("VO " + vo);
        return all;
    }
};

// A request about one person, group or pool account.
struct NamedOrder {
    std::string name{};

    static void members(auto& self, auto&& visit) { visit("Name", self.name); }
};

struct BanOrder {
    std::string name{};  // as in the gridmap
    std::string reason{};
    std::optional<bool> keepsJobs{};

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Reason", self.reason);
        visit("KeepJobs", self.keepsJobs);
    }
};

struct Ban {
    std::string name{};
    std::string reason{};
    std::string by{};
    Time since{};
    std::optional<int64_t> cancelledJobs{};  // only in the reply to the order

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Reason", self.reason);
        visit("By", self.by);
        visit("Since", self.since);
        visit("CancelledJobs", self.cancelledJobs);
    }
};

struct BanList {
    std::vector<Ban> bans{};

    static void members(auto& self, auto&& visit) { visit("Bans", self.bans); }
};

// A pool account that has been given to an identity.
struct Lease {
    std::string account{};
    std::string identity{};
    Time lastUsed{};
    std::optional<int64_t> unfinishedJobs{};  // only in a list
    std::optional<int64_t> deletedJobs{};     // only when it has just been freed

    static void members(auto& self, auto&& visit) {
        visit("Account", self.account);
        visit("Identity", self.identity);
        visit("LastUsed", self.lastUsed);
        visit("UnfinishedJobs", self.unfinishedJobs);
        visit("DeletedJobs", self.deletedJobs);
    }
};

struct PoolUse {
    std::string name{};
    int64_t accounts = 0;
    int64_t free = 0;

    static void members(auto& self, auto&& visit) {
        visit("Name", self.name);
        visit("Accounts", self.accounts);
        visit("Free", self.free);
    }
};

struct LeaseList {
    std::vector<Lease> leases{};
    std::vector<PoolUse> pools{};

    static void members(auto& self, auto&& visit) {
        visit("Leases", self.leases);
        visit("Pools", self.pools);
    }
};

// The keys whose values in the file differ from those in force.
struct ReloadReport {
    Strings applied{};
    Strings needsRestart{};

    static void members(auto& self, auto&& visit) {
        visit("Applied", self.applied);
        visit("NeedsRestart", self.needsRestart);
    }
};

// The public half of a key that the site has made, for the caller to sign as a proxy.
struct ProxyRequest {
    std::string pem{};

    static void members(auto& self, auto&& visit) { visit("Request", self.pem); }
};

struct DelegationOffer {
    std::string proxy{};  // the signed request, and then its chain, in PEM
    std::string token{};
    std::optional<Time> tokenExpiry{};  // for a token that does not say

    static void members(auto& self, auto&& visit) {
        visit("Proxy", self.proxy);
        visit("Token", self.token);
        visit("TokenExpiry", self.tokenExpiry);
    }
};

// A time that has passed is of a credential that has been erased.
struct DelegationInfo {
    std::string vo{};
    std::optional<Time> proxyExpiry{};
    std::optional<Time> tokenExpiry{};

    static void members(auto& self, auto&& visit) {
        visit("Vo", self.vo);
        visit("ProxyExpiry", self.proxyExpiry);
        visit("TokenExpiry", self.tokenExpiry);
    }
};

}  // namespace gridgate
