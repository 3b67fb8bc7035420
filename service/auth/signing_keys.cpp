#include "service/auth/signing_keys.h"

#include <openssl/core_names.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "model/error.h"
#include "system/base64.h"
#include "system/log.h"
#include "system/pem.h"

namespace gridgate {
namespace {

const unsigned char* unsignedBytes(const std::string& text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::string base64UrlMember(const Json& key, const char* name) {
    const std::optional<std::string> bytes = fromBase64Url(key.at(name));
    if (!bytes) fail(ErrorKind::Invalid, "its \"{}\" is not base64url", name);
    return *bytes;
}

std::string publicKeyPem(const char* type, OSSL_PARAM_BLD* members) {
    const Handle<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(members));
    const Handle<EVP_PKEY_CTX, EVP_PKEY_CTX_free> context(EVP_PKEY_CTX_new_from_name(nullptr, type, nullptr));
    EVP_PKEY* made = nullptr;
    EVP_PKEY_fromdata_init(context.get());
    EVP_PKEY_fromdata(context.get(), &made, EVP_PKEY_PUBLIC_KEY, parameters.get());
    const Key key(made);
    return pemBy([&](BIO* output) { return key ? PEM_write_bio_PUBKEY(output, key.get()) : 0; });
}

std::optional<SigningKey> signingKeyIn(const Json& key) {
    const Handle<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> members(OSSL_PARAM_BLD_new());
    if (key.value("use", "sig") != "sig") return std::nullopt;
    if (key.value("kty", "") == "RSA") {
        const auto number = [&](const char* name) {
            const std::string bytes = base64UrlMember(key, name);
            return Handle<BIGNUM, BN_free>(BN_bin2bn(unsignedBytes(bytes), static_cast<int>(bytes.size()), nullptr));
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

// A token has the two numbers of an ES256 signature side by side, and OpenSSL wants them in DER.
std::string ecdsaInDer(const std::string& pair) {
    constexpr int kHalf = 32;
    if (std::ssize(pair) != int64_t{2} * kHalf) return "";
    const Handle<ECDSA_SIG, ECDSA_SIG_free> numbers(ECDSA_SIG_new());
    ECDSA_SIG_set0(numbers.get(), BN_bin2bn(unsignedBytes(pair), kHalf, nullptr),
                   BN_bin2bn(unsignedBytes(pair) + kHalf, kHalf, nullptr));
    std::string der(std::max(i2d_ECDSA_SIG(numbers.get(), nullptr), 0), '\0');
    auto* at = reinterpret_cast<unsigned char*>(der.data());
    i2d_ECDSA_SIG(numbers.get(), &at);
    return der;
}

}  // namespace

bool SigningKey::hasSigned(const std::string& text, const std::string& signature) const {
    const Key key(PEM_read_bio_PUBKEY(streamOf(pem).get(), nullptr, nullptr, nullptr));
    const Handle<EVP_MD_CTX, EVP_MD_CTX_free> context(EVP_MD_CTX_new());
    const std::string bytes = algorithm == "ES256" ? ecdsaInDer(signature) : signature;
    const bool isRight =
        key && EVP_DigestVerifyInit(context.get(), nullptr, EVP_sha256(), nullptr, key.get()) == 1 &&
        EVP_DigestVerify(context.get(), unsignedBytes(bytes), bytes.size(), unsignedBytes(text), text.size()) == 1;
    ERR_clear_error();
    return isRight;
}

SigningKeys keysIn(const Json& set) {
    SigningKeys keys;
    for (const Json& key : set.at("keys")) {
        try {
            if (const std::optional<SigningKey> usable = signingKeyIn(key)) keys[key.value("kid", "")] = *usable;
        } catch (const std::exception& error) {
            log::warning("an issuer's key is left out: {}", excerpt(error.what(), 200));
        }
    }
    return keys;
}

}  // namespace gridgate
