#include "service/auth/issuer_keys.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "model/error.h"
#include "model/json.h"
#include "system/base64.h"
#include "system/log.h"
#include "system/openssl.h"
#include "transfer/curl_request.h"

namespace gridgate {
namespace {

constexpr std::chrono::minutes kKeysFreshFor(10);
constexpr std::chrono::hours kKeysUsableFor(24);
constexpr Seconds kBetweenFetches(10);  // or made-up key ids would turn the service against the issuer
constexpr long kFetchSeconds = 5;

std::string base64UrlMember(const Json& key, const char* name) {
    std::string text = key.at(name);

    std::ranges::replace(text, '-', '+');
    std::ranges::replace(text, '_', '/');
    const std::optional<std::string> bytes = fromBase64(text);
    if (!bytes) fail(ErrorKind::Invalid, "a key's \"{}\" is not base64url", name);
    return *bytes;
}

std::string publicKeyPem(const char* type, OSSL_PARAM_BLD* members) {
    const Handle<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(members));
    const Handle<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
    EVP_PKEY* made = nullptr;
    EVP_PKEY_fromdata_init(context.get());
    EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get());
    const Handle<EVP_PKEY, EVP_PKEY_free> key(made);
    const Handle<BIO, BIO_free> output(BIO_new(BIO_s_mem()));
    if (!key || PEM_write_bio_PUBKEY(output.get(), key.get()) != 1)
        fail(ErrorKind::Invalid, "a key is not valid: {}", opensslReason());
    char* text = nullptr;
    const long size = BIO_get_mem_data(output.get(), &text);
    return {text, text + size};
}

std::optional<SigningKey> signingKeyIn(const Json& key) {
    const Handle<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> members(OSSL_PARAM_BLD_new());
    if (key.value("use", "sig") != "sig") return std::nullopt;
    if (key.value("kty", "") == "RSA") {
        const auto number = [&](const char* name) {
            const std::string bytes = base64UrlMember(key, name);
            return Handle<BIGNUM, BN_free>(BN_bin2bn(reinterpret_cast<const unsigned char*>(bytes.data()),
                                                     static_cast<int>(bytes.size()), nullptr));
        };
        const auto modulus = number("n");
        const auto exponent = number("e");
        OSSL_PARAM_BLD_push_BN(members.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
        OSSL_PARAM_BLD_push_BN(members.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
        return SigningKey{"RS256", publicKeyPem("RSA", members.get())};
    }
    if (key.value("kty", "") != "EC" || key.value("crv", "") != "P-256") return std::nullopt;
    std::string point = "\x04";  // uncompressed
    for (const char* name : {"x", "y"}) {
        const std::string coordinate = base64UrlMember(key, name);
        point.append(32 - std::min<size_t>(32, coordinate.size()), '\0').append(coordinate);  // some issuers do not pad
    }
    OSSL_PARAM_BLD_push_utf8_string(members.get(), OSSL_PKEY_PARAM_GROUP_NAME, "P-256", 0);
    OSSL_PARAM_BLD_push_octet_string(members.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(), point.size());
    return SigningKey{"ES256", publicKeyPem("EC", members.get())};
}

size_t appendToReply(char* bytes, size_t, size_t count, void* reply) {
    std::string& text = *static_cast<std::string*>(reply);
    return text.append(bytes, count).size() <= kMiB ? count : 0;
}

SigningKeys parseKeySet(std::string_view json) {
    const Json set = Json::parse(json);
    SigningKeys keys;
    for (const Json& key : set.at("keys")) {
        if (const std::optional<SigningKey> usable = signingKeyIn(key)) keys[key.value("kid", "")] = *usable;
    }
    return keys;
}

}  // namespace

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
    try {
        const std::string root = issuer_.substr(0, issuer_.find_last_not_of('/') + 1);
        SigningKeys keys =
            parseKeySet(fetch(Json::parse(fetch(root + "/.well-known/openid-configuration")).at("jwks_uri")));
        failure_.clear();
        const Lock lock(mutex_);
        keys_ = std::move(keys);
        fetched_ = now;
    } catch (const std::exception& error) {
        failure_ = fmt::format("cannot fetch the keys of {}: {}", issuer_, excerpt(error.what(), 300));
        log::warning("{}", failure_);
    }
}

std::string IssuerKeys::fetch(const std::string& url) const {
    std::string reply;
    transfer::CurlRequest request(url, "https", caDir_);
    request.set(CURLOPT_TIMEOUT, kFetchSeconds);
    request.set(CURLOPT_FAILONERROR, 1L);
    request.set(CURLOPT_WRITEFUNCTION, appendToReply);
    request.set(CURLOPT_WRITEDATA, &reply);
    if (const CURLcode code = request.run(); code != CURLE_OK)
        fail(ErrorKind::Unavailable, "{}: {}", url, request.complaintOf(code));
    return reply;
}

}  // namespace gridgate
