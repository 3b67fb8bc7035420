#include "service/delegation/delegations.h"

#include "service/delegation/proxies.h"
#include "system/hmac.h"
#include "system/log.h"
#include "system/random.h"
#include "system/web_token.h"

namespace gridgate {
namespace {

constexpr Seconds kTimeToSign = std::chrono::minutes(10);
constexpr Seconds kPauseAfterFailure(5);
constexpr size_t kLongestCredential = 64 * kKiB;

// How long it is remembered that a credential has expired, so that a transfer which is refused waits for a new one.
constexpr Seconds kExpiryRemembered = std::chrono::days(30);

constexpr Seconds kUnusedKept = std::chrono::days(1);
constexpr int64_t kMostNamed = 50'000;  // of one person

Time expiryOfOffered(const DelegationOffer& offer) {
    if (!madeOf(offer.token, "-._~+/="))
        failElement(ErrorKind::Invalid, "Token", "has characters that no bearer token has");
    const std::optional<Time> own = expiryOfToken(offer.token);
    if (!own && !offer.tokenExpiry)
        failElement(ErrorKind::Invalid, "TokenExpiry", "is needed, since the token does not say when it expires");
    return std::min(own.value_or(Time::max()), offer.tokenExpiry.value_or(Time::max()));
}

}  // namespace

// A person's named delegations stand together in the order of ids.
std::string Delegator::id() const {
    const std::string mac = hmacOf(identity, name.empty() ? "delegation " + vo : "named delegations");
    std::string digits;
    for (const unsigned char byte : fromBase64(mac).value().substr(0, 12)) digits += fmt::format("{:02x}", byte);
    return fmt::format("{}/{}/{}{}{}", account, kDelegationsFolder, digits, name.empty() ? "" : "-", name);
}

Path Delegator::folderIn(const Path& jobsDir) const {
    return jobsDir / id();
}

bool Delegations::Stored::hasExpired(Time now) const {
    const auto isDue = [&](const Expiring& each) {
        return each.expiry && *each.expiry + (each.text.empty() ? kExpiryRemembered : Seconds(0)) <= now;
    };
    return isDue(proxy) || isDue(token) || isDue(key);
}

void Delegations::Stored::dropExpired(Time now) {
    for (Expiring* each : {&proxy, &token, &key}) {
        if (!each->expiry || each->expiry > now) continue;
        const bool isForgotten = each == &key || *each->expiry + kExpiryRemembered <= now;
        *each = {.expiry = isForgotten ? std::nullopt : each->expiry};
    }
}

Delegations::Delegations(const Settings& settings, const TimeSource& clock, Store& store, const JobTable& jobs,
                         JobFolders& folders)
    : jobsDir_(settings.jobsDir), clock_(clock), store_(store), jobs_(jobs), folders_(folders) {
    for (const auto& [id, text] : store.loadDelegations()) {
        if (text.empty()) {
            undecrypted_.insert(id);
        } else {
            entries_[id] = {.stored = fromJson<Stored>(Json::parse(text)), .lastUsed = clock.steadyNow()};
        }
    }
}

Delegations::Stored Delegations::find(const Delegator& delegator) const {
    const std::string id = delegator.id();
    const Lock lock(mutex_);
    const auto found = entries_.find(id);
    return found == entries_.end() ? Stored{delegator} : found->second.stored;
}

void Delegations::change(const Delegator& delegator, const std::function<void(Stored&)>& edit) {
    const Lock turn(changing_);
    Stored stored = find(delegator);
    edit(stored);
    store_.saveDelegation(delegator.id(), toJson(stored).dump());
    const Lock lock(mutex_);
    Entry& entry = entries_[delegator.id()];
    entry.stored = std::move(stored);
    entry.hasCurrentFiles = false;
    entry.lastUsed = clock_.steadyNow();
}

// A key takes long to make, so those of a person's delegations that are made within a few minutes share one.
ProxyRequest Delegations::requestProxy(const Delegator& delegator) {
    Delegator usual = delegator;
    usual.name.clear();
    const Time now = clock_.time();
    Expiring key = find(usual).key;
    if (key.at(now + kTimeToSign / 2).empty()) {
        key = {newProxyKey(), now + kTimeToSign};
        change(usual, [&](Stored& stored) {
            // Another request may have come first, and its caller may be signing by now.
            if (stored.key.at(now + kTimeToSign / 2).empty()) stored.key = key;
            key = stored.key;
        });
    }
    if (!delegator.name.empty()) change(delegator, [&](Stored& stored) { stored.key = key; });
    return {proxyRequestFor(key.text)};
}

auto Delegations::namedEntriesOf(const Delegator& person) const -> std::vector<const Stored*> {
    Delegator any = person;
    any.name = "?";
    std::string prefix = any.id();
    prefix.pop_back();
    std::vector<const Stored*> all;
    for (auto at = entries_.lower_bound(prefix); at != entries_.end() && at->first.starts_with(prefix); ++at)
        all.push_back(&at->second.stored);
    return all;
}

std::string Delegations::newName(const Delegator& person) const {
    const Lock lock(mutex_);
    if (std::ssize(namedEntriesOf(person)) < kMostNamed) return randomHex(8);
    fail(ErrorKind::LimitReached, "you have {} delegations, which is the most; renew one, or delete some", kMostNamed);
}

std::map<std::string, DelegationInfo> Delegations::namedOf(const Delegator& person) const {
    const Time now = clock_.time();
    const auto ifValid = [&](const Expiring& each) { return each.expiry > now ? each.expiry : std::nullopt; };
    std::map<std::string, DelegationInfo> all;
    const Lock lock(mutex_);
    for (const Stored* each : namedEntriesOf(person)) {
        const DelegationInfo info{each->delegator.vo, ifValid(each->proxy), ifValid(each->token)};
        if (info.proxyExpiry || info.tokenExpiry) all.emplace(each->delegator.name, info);
    }
    return all;
}

std::string Delegations::certificatesOf(const Delegator& delegator) const {
    const std::string proxy = find(delegator).proxy.at(clock_.time());
    return proxy.empty() ? "" : certificatesIn(proxy);
}

DelegationInfo Delegations::renew(const Delegator& delegator, const DelegationOffer& offer, const ChainCheck& check,
                                  std::vector<Delegator> others) {
    if (offer.proxy.empty() && offer.token.empty()) fail(ErrorKind::Invalid, "give a Proxy, a Token or both");
    if (offer.token.empty() && offer.tokenExpiry) failElement(ErrorKind::Invalid, "TokenExpiry", "needs a Token");
    if (std::max(offer.proxy.size(), offer.token.size()) > kLongestCredential)
        fail(ErrorKind::TooLarge, "a Proxy or a Token may have at most {}", readable(Bytes{kLongestCredential}));
    const Time now = clock_.time();
    Expiring proxy;
    if (!offer.proxy.empty()) {
        const SignedProxy made = completeProxy(find(delegator).key.at(now), offer.proxy);
        if (made.expiry <= now) failElement(ErrorKind::Invalid, "Proxy", "expired at {}", formatTime(made.expiry));
        check(made.chain);
        proxy = {made.file, made.expiry};
    }
    const Expiring token = offer.token.empty() ? Expiring{} : Expiring{offer.token, expiryOfOffered(offer)};
    if (token.expiry && token.expiry <= now)
        failElement(ErrorKind::Invalid, "Token", "expired at {}", formatTime(*token.expiry));

    others.push_back(delegator);
    for (const Delegator& each : others) {
        change(each, [&](Stored& stored) {
            stored.delegator = each;
            if (proxy.expiry) stored.proxy = proxy;
            if (token.expiry) stored.token = token;
        });
        const Lock lock(mutex_);
        undecrypted_.erase(each.id());
        ++renewals_[each.id()];
    }
    for (const Delegator& each : others) writeFiles(each);
    return describe(delegator);
}

uint64_t Delegations::renewalsBy(const Delegator& delegator) const {
    const std::string id = delegator.id();
    const Lock lock(mutex_);
    const auto found = renewals_.find(id);
    return found == renewals_.end() ? 0 : found->second;
}

DelegationInfo Delegations::describe(const Delegator& delegator) const {
    const Stored stored = find(delegator);
    return {delegator.vo, stored.proxy.expiry, stored.token.expiry};
}

// Someone who has gone over to the other kind of credential does not count on one that expired before their job came.
DelegatedCredentials Delegations::credentialsFor(const Job& job) const {
    const Stored stored = find(Delegator::of(job));
    const Time now = clock_.time();
    const auto isMissed = [&](const Expiring& one, const Expiring& other) {
        return one.expiry && one.expiry <= now && (one.expiry >= job.accepted || other.at(now).empty());
    };
    const Lock lock(mutex_);
    return {stored.proxy.at(now), stored.token.at(now),
            isMissed(stored.proxy, stored.token) || isMissed(stored.token, stored.proxy) ||
                undecrypted_.contains(stored.delegator.id())};
}

std::vector<Delegator> Delegations::chosen(const Choice& isChosen) const {
    std::vector<Delegator> all;
    const Lock lock(mutex_);
    for (const auto& [id, entry] : entries_) {
        if (isChosen(entry.stored.delegator)) all.push_back(entry.stored.delegator);
    }
    return all;
}

void Delegations::erase(const std::vector<Delegator>& all) {
    for (const Delegator& delegator : all) change(delegator, [&](Stored& stored) { stored = {delegator}; });
    for (const Delegator& delegator : all) writeFiles(delegator);
}

// Makes the files agree with what is stored. A delegation that is empty is forgotten only once they have gone.
void Delegations::writeFiles(const Delegator& delegator) {
    const std::string id = delegator.id();
    Lock lock(mutex_);
    if (!entries_.contains(id)) return;
    const std::shared_ptr<Mutex> writing = entries_[id].writing;
    lock.unlock();

    const Lock turn(*writing);
    const Stored stored = find(delegator);
    const Path folder = delegator.folderIn(jobsDir_);
    bool isWritten = false;
    try {
        folders_.writeFor(delegator.account, [&] {
            UserAccess& owner = folders_.as(delegator.account);
            if (stored.isEmpty()) return owner.remove(folder);
            for (const auto& [kind, credential] :
                 {std::pair(kDelegatedProxy, stored.proxy), {kDelegatedToken, stored.token}}) {
                const Path file = folder / kind.path;
                if (credential.text.empty()) {
                    owner.remove(credential.expiry ? file : file.parent_path());
                } else {
                    owner.makeFolder(file.parent_path());
                    owner.write(file, credential.text);
                }
            }
        });
        isWritten = true;
    } catch (const Error& error) {
        log::debug("the files of the delegation of {} cannot be written yet: {}", delegator.identity, error.what());
    }

    const Lock noChange(changing_);
    const Stored latest = find(delegator);
    const bool isCurrent = isWritten && latest.proxy == stored.proxy && latest.token == stored.token;
    lock.lock();
    const auto entry = entries_.find(id);
    if (entry == entries_.end()) return;
    entry->second.hasCurrentFiles = isCurrent;
    entry->second.nextTry = clock_.steadyNow() + (isWritten ? Seconds(0) : kPauseAfterFailure);
    if (!isCurrent || !stored.isEmpty() || !latest.isEmpty()) return;
    entries_.erase(entry);
    if (!delegator.name.empty()) renewals_.erase(id);
    lock.unlock();
    store_.removeDelegation(id);
}

void Delegations::removeUnused() {
    const Moment now = clock_.steadyNow();
    if (now - lastLookForUnused_ < std::chrono::minutes(1)) return;
    lastLookForUnused_ = now;
    std::vector<Delegator> unused;
    Lock lock(mutex_);
    for (auto& [id, entry] : entries_) {
        const Delegator& delegator = entry.stored.delegator;
        if (delegator.name.empty() || jobs_.usesDelegation(delegator.name)) entry.lastUsed = now;
        if (now - entry.lastUsed >= kUnusedKept) unused.push_back(delegator);
    }
    lock.unlock();
    for (const Delegator& each : unused) change(each, [&](Stored& stored) { stored = {each}; });
}

void Delegations::step() {
    removeUnused();
    const Time now = clock_.time();
    std::vector<Delegator> expired;
    Lock lock(mutex_);
    for (const auto& [id, entry] : entries_) {
        if (entry.stored.hasExpired(now)) expired.push_back(entry.stored.delegator);
    }
    lock.unlock();
    for (const Delegator& each : expired) change(each, [&](Stored& stored) { stored.dropExpired(now); });

    std::vector<Delegator> unwritten;
    lock.lock();
    for (auto& [id, entry] : entries_) {
        if (entry.hasCurrentFiles || entry.nextTry > clock_.steadyNow()) continue;
        entry.nextTry = Moment::max();
        unwritten.push_back(entry.stored.delegator);
    }
    lock.unlock();
    for (const Delegator& each : unwritten)
        folders_.post(each.account, kDelegationsFolder, [this, each] { writeFiles(each); });
}

}  // namespace gridgate
