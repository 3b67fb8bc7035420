#include "service/auth/issuer_keys.h"

#include "system/log.h"
#include "transfer/curl_request.h"

namespace gridgate {
namespace {

// The WLCG profile's shortest time between refreshes, and the lifetime that it recommends.
constexpr std::chrono::hours kKeysFreshFor(1);
constexpr std::chrono::days kKeysUsableFor(2);
constexpr Seconds kBetweenFetches(10);  // or made-up key ids would turn the service against the issuer
constexpr long kFetchSeconds = 5;

size_t appendToReply(char* bytes, size_t, size_t count, void* reply) {
    std::string& text = *static_cast<std::string*>(reply);
    return text.append(bytes, count).size() <= kMiB ? count : 0;
}

// OpenID Connect puts the well-known name after the issuer's path, and RFC 8414 puts it before.
Strings placesOfMetadata(const std::string& issuer) {
    const std::string root = issuer.substr(0, issuer.find_last_not_of('/') + 1);
    const std::string origin = root.substr(0, root.find('/', root.find("//") + 2));
    const std::string path = root.substr(origin.size());
    Strings places = {root + "/.well-known/openid-configuration"};
    if (!path.empty()) places.push_back(origin + "/.well-known/openid-configuration" + path);
    places.push_back(origin + "/.well-known/oauth-authorization-server" + path);
    return places;
}

}  // namespace

IssuerKeys::IssuerKeys(std::string issuer, Path caDir, Store& store)
    : issuer_(std::move(issuer)), caDir_(std::move(caDir)), store_(store) {
    const Json stored = Json::parse(store.value(nameInStore()), nullptr, /*allow_exceptions=*/false);
    if (!stored.is_object()) return;
    keys_ = keysIn(stored.at("Set"));
    fetched_ = fromJson<Instant>(stored.at("Fetched"));
}

SigningKey IssuerKeys::find(const std::string& id, Instant now) {
    if (const auto key = known(id, now, kKeysFreshFor)) return *key;
    if (fetching_.tryLock()) {
        const Lock turn(fetching_, std::adopt_lock);
        return findAfterFetching(id, now);
    }
    if (const auto key = known(id, now, kKeysUsableFor))
        return *key;  // an older key serves while another caller fetches
    const Lock turn(fetching_);
    return findAfterFetching(id, now);
}

SigningKey IssuerKeys::findAfterFetching(const std::string& id, Instant now) {
    if (std::chrono::abs(now - asked_) >= kBetweenFetches) refresh(now);
    if (const auto key = known(id, now, kKeysUsableFor)) return *key;
    if (!failure_.empty()) fail(ErrorKind::Unavailable, "{}", failure_);
    fail(ErrorKind::NotAuthorized, "your token is signed with a key that {} does not publish", issuer_);
}

std::optional<SigningKey> IssuerKeys::known(const std::string& id, Instant now, Milliseconds oldest) {
    const Lock lock(mutex_);
    const auto found = id.empty() && keys_.size() == 1 ? keys_.begin() : keys_.find(id);
    return found == keys_.end() || now - fetched_ > oldest ? std::nullopt : std::optional(found->second);
}

void IssuerKeys::refresh(Instant now) {
    asked_ = now;
    Json set;
    try {
        set = fetch(addressOfKeys());
        SigningKeys keys = keysIn(set);
        failure_.clear();
        const Lock lock(mutex_);
        keys_ = std::move(keys);
        fetched_ = now;
    } catch (const std::exception& error) {
        failure_ = fmt::format("cannot fetch the keys of {}: {}", issuer_, excerpt(error.what(), 300));
        return log::warning("{}", failure_);
    }
    try {
        store_.setValue(nameInStore(), Json{{"Fetched", toJson(now)}, {"Set", set}}.dump());
    } catch (const Error& error) {
        log::warning("the keys of {} will not outlast a restart: {}", issuer_, error.what());
    }
}

// An issuer that cannot be reached is asked only once.
std::string IssuerKeys::addressOfKeys() const {
    const Strings places = placesOfMetadata(issuer_);
    for (const std::string& place : places) {
        try {
            const Json metadata = fetch(place);
            if (metadata.contains("jwks_uri")) return metadata["jwks_uri"];
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::NotFound) throw;
        }
    }
    fail(ErrorKind::Unavailable, "none of these gives a jwks_uri: {}", join(places, ", "));
}

// Throws a NotFound Error if the server answers, but has no JSON there.
Json IssuerKeys::fetch(const std::string& url) const {
    std::string reply;
    transfer::CurlRequest request(url, "https", caDir_);
    request.set(CURLOPT_TIMEOUT, kFetchSeconds);
    request.set(CURLOPT_FAILONERROR, 1L);
    request.set(CURLOPT_FOLLOWLOCATION, 1L);
    request.set(CURLOPT_MAXREDIRS, 5L);
    request.set(CURLOPT_WRITEFUNCTION, appendToReply);
    request.set(CURLOPT_WRITEDATA, &reply);
    if (const CURLcode code = request.run(); code != CURLE_OK) {
        const bool isAbsent = request.fact<long>(CURLINFO_RESPONSE_CODE) / 100 == 4;
        fail(isAbsent ? ErrorKind::NotFound : ErrorKind::Unavailable, "{}: {}", url, request.complaintOf(code));
    }
    Json document = Json::parse(reply, nullptr, /*allow_exceptions=*/false);
    if (!document.is_object()) fail(ErrorKind::NotFound, "{} is not a JSON object", url);
    return document;
}

}  // namespace gridgate
