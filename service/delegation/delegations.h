// The proxies and tokens that callers have delegated. Threads may share it.
//
// A person has one delegation for each VO that they act for, and for each account that they get. It is kept encrypted
// in the store, and is copied to files in the account's folder, which all the person's jobs share. So a renewal writes
// one file, however many jobs wait or run. A credential that expires is erased in both places.
#pragma once

#include "service/folders/job_folders.h"

namespace gridgate {

// Whose delegation it is.
struct Delegator {
    std::string identity{};
    std::string vo{};
    std::string account{};
    std::string fqan{};  // with which it was last renewed. It does not tell one delegation from another.

    static Delegator of(const Caller& caller) {
        return {caller.identity, caller.membership.vo, caller.account, caller.membership.fqan};
    }
    static Delegator of(const Job& job) {
        return {job.owner, job.vo(), job.account, job.membership ? job.membership->fqan : ""};
    }

    // Where its files are, or would be.
    Path folderIn(const Path& jobsDir) const;
    std::string id() const;
};

// The folder, within an account's, that has all its delegations.
constexpr const char* kDelegationsFolder = ".delegations";

struct DelegatedCredentials {
    std::string proxy{};  // both are empty unless they are valid now
    std::string token{};
    bool needsRenewal = false;  // one that the job may have counted on has expired, or cannot be decrypted
};

class Delegations {
public:
    // Throws for a chain of certificates, in DER, that the caller may not delegate.
    using ChainCheck = std::function<void(const std::string&)>;

    Delegations(const Settings& settings, const TimeSource& clock, Store& store, JobFolders& folders);

    // Makes a key, unless a recent one is still waiting for its certificate.
    ProxyRequest requestProxy(const Delegator& delegator);

    // What the offer leaves out stays as it is. Throws an Invalid Error for a bad or expired credential, and then has
    // changed nothing. If the share is failing, the files are written once it is back. The `others` get the same.
    DelegationInfo renew(const Delegator& delegator, const DelegationOffer& offer, const ChainCheck& check,
                         std::vector<Delegator> others);

    DelegationInfo describe(const Delegator& delegator) const;
    DelegatedCredentials credentialsFor(const Job& job) const;

    using Choice = std::function<bool(const Delegator&)>;
    void erase(const Choice& isChosen);
    bool hasAny(const Choice& isChosen) const { return !chosen(isChosen).empty(); }

    // Grows with each renewal.
    uint64_t renewalsBy(const Delegator& delegator) const;

    PeriodicTask& task() { return task_; }

private:
    struct Expiring {
        std::string text{};  // empty once it has been erased
        std::optional<Time> expiry{};

        static void members(auto& self, auto&& visit) {
            visit("Text", self.text);
            visit("Expiry", self.expiry);
        }

        std::string at(Time now) const { return expiry > now ? text : ""; }
        bool operator==(const Expiring&) const = default;
    };

    struct Stored {
        Delegator delegator{};
        Expiring proxy{};
        Expiring token{};
        Expiring key{};  // that waits for its certificate

        static void members(auto& self, auto&& visit) {
            visit("Identity", self.delegator.identity);
            visit("Vo", self.delegator.vo);
            visit("Account", self.delegator.account);
            visit("Fqan", self.delegator.fqan);
            visit("Proxy", self.proxy);
            visit("Token", self.token);
            visit("Key", self.key);
        }

        bool isEmpty() const { return !proxy.expiry && !token.expiry && !key.expiry; }

        // False if nothing was due.
        bool dropExpired(Time now);
    };

    struct Entry {
        Stored stored;
        std::shared_ptr<Mutex> writing = std::make_shared<Mutex>();  // held while its files are written
        bool hasCurrentFiles = false;
        Moment nextTry{};
    };

    void step();
    std::vector<Delegator> chosen(const Choice& isChosen) const;
    Stored find(const Delegator& delegator) const;
    void change(const Delegator& delegator, const std::function<void(Stored&)>& edit);
    void writeFiles(const Delegator& delegator);

    const Path jobsDir_;
    const TimeSource& clock_;
    Store& store_;
    JobFolders& folders_;

    Mutex changing_;  // held while the store is written
    mutable Mutex mutex_;
    std::map<std::string, Entry> entries_ GUARDED_BY(mutex_);  // by id
    std::map<std::string, uint64_t> renewals_ GUARDED_BY(mutex_);
    std::set<std::string> undecrypted_ GUARDED_BY(mutex_);  // their rows stay, in case the key comes back
    PeriodicTask task_{"keeping delegations", {.interval = Seconds(1)}, [this] { step(); }};
};

}  // namespace gridgate
