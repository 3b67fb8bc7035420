// The proxies and tokens that callers have delegated. Threads may share it.
//
// A person has one delegation for each VO that they act for, and for each account that they get. It is kept encrypted
// in the store, and is copied to files in the account's folder, which all the person's jobs share. So a renewal writes
// one file, however many jobs wait or run. A credential that expires is erased in both places.
//
// ARC's clients make further delegations, which have names and serve only the jobs that name them. They delete none, so
// a named one is removed once it has gone unused for a day.
#pragma once

#include "service/folders/job_folders.h"

namespace gridgate {

// Whose delegation it is.
struct Delegator {
    std::string identity{};
    std::string vo{};
    std::string account{};
    std::string fqan{};  // with which it was last renewed. It does not tell one delegation from another.
    std::string name{};  // empty for the usual one. A named one is the person's whatever VO they act for.

    static Delegator of(const Caller& caller, std::string name = "") {
        return {caller.identity, caller.membership.vo, caller.account, caller.membership.fqan, std::move(name)};
    }
    static Delegator of(const Job& job) {
        return {job.owner, job.vo(), job.account, job.membership ? job.membership->fqan : "",
                job.delegation ? *job.delegation : ""};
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

    Delegations(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
                JobFolders& folders);

    // Makes a key, unless the person has a recent one that may be waiting for its certificate.
    ProxyRequest requestProxy(const Delegator& delegator);

    // A name for a further delegation of the person's. Throws a LimitReached Error if they have too many.
    std::string newName(const Delegator& person) const;

    // Whether it has a credential, has had one, or awaits one.
    bool exists(const Delegator& delegator) const { return !find(delegator).isEmpty(); }

    // Those of the person's named delegations that have a valid credential, by name. What has expired is left out.
    std::map<std::string, DelegationInfo> namedOf(const Delegator& person) const;

    // The proxy without its key, in PEM. Empty unless there is a valid one.
    std::string certificatesOf(const Delegator& delegator) const;

    // What the offer leaves out stays as it is. Throws an Invalid Error for a bad or expired credential, and then has
    // changed nothing. If the share is failing, the files are written once it is back. The `others` get the same.
    DelegationInfo renew(const Delegator& delegator, const DelegationOffer& offer, const ChainCheck& check,
                         std::vector<Delegator> others);

    DelegationInfo describe(const Delegator& delegator) const;
    DelegatedCredentials credentialsFor(const Job& job) const;

    using Choice = std::function<bool(const Delegator&)>;
    void erase(const Choice& isChosen) { erase(chosen(isChosen)); }
    void erase(const std::vector<Delegator>& all);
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
            visit("Name", self.delegator.name);
            visit("Proxy", self.proxy);
            visit("Token", self.token);
            visit("Key", self.key);
        }

        bool isEmpty() const { return !proxy.expiry && !token.expiry && !key.expiry; }

        bool hasExpired(Time now) const;
        void dropExpired(Time now);
    };

    struct Entry {
        Stored stored;
        std::shared_ptr<Mutex> writing = std::make_shared<Mutex>();  // held while its files are written
        bool hasCurrentFiles = false;
        Moment nextTry{};
        Moment lastUsed{};  // when it was changed, the service started, or an unfinished job was last seen to name it
    };

    void step();
    void removeUnused();
    std::vector<const Stored*> namedEntriesOf(const Delegator& person) const REQUIRES(mutex_);
    std::vector<Delegator> chosen(const Choice& isChosen) const;
    Stored find(const Delegator& delegator) const;
    void change(const Delegator& delegator, const std::function<void(Stored&)>& edit);
    void writeFiles(const Delegator& delegator);

    const Path jobsDir_;
    const TimeSource& clock_;
    Store& store_;
    const JobTable& jobs_;
    JobFolders& folders_;
    Moment lastLookForUnused_{};  // only the task uses it

    Mutex changing_;  // held while the store is written
    mutable Mutex mutex_;
    std::map<std::string, Entry> entries_ GUARDED_BY(mutex_);  // by id
    std::map<std::string, uint64_t> renewals_ GUARDED_BY(mutex_);
    std::set<std::string> undecrypted_ GUARDED_BY(mutex_);  // their rows stay, in case the key comes back
    PeriodicTask task_{"keeping delegations", {.interval = Seconds(1)}, [this] { step(); }};
};

}  // namespace gridgate
