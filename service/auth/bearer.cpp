#include "service/auth/bearer.h"

#include <jwt.h>

#include "model/json.h"
#include "system/openssl.h"

namespace gridgate {
namespace {

constexpr Seconds kIssuersClockAheadBy(60);

constexpr std::pair<Right, std::string_view> kScopes[] = {{Right::Read, "compute.read"},
                                                          {Right::Create, "compute.create"},
                                                          {Right::Modify, "compute.modify"},
                                                          {Right::Cancel, "compute.cancel"}};

[[noreturn]] void refuseToken(std::string_view why) {
    fail(ErrorKind::NotAuthorized, "your token {}", why);
}

// Without a key, the signature is not looked at. Null if it cannot be read, or the signature is wrong.
Handle<jwt_t, jwt_free> decodeToken(const std::string& token, std::string_view key = {}) {
    jwt_t* decoded = nullptr;
    jwt_decode(&decoded, token.c_str(), reinterpret_cast<const unsigned char*>(key.data()),
               static_cast<int>(key.size()));
    ERR_clear_error();
    return Handle<jwt_t, jwt_free>(decoded);
}

std::string headerOf(jwt_t* token, const char* name) {
    const char* value = jwt_get_header(token, name);
    return value != nullptr ? value : "";
}

Json claimsOf(jwt_t* token) {
    const Handle<char, std::free> text(jwt_get_grants_json(token, nullptr));
    return Json::parse(text ? text.get() : "{}", nullptr, /*allow_exceptions=*/false);
}

// A claim may be one text or a list of them.
Strings textsIn(const Json& claims, const char* name) {
    Strings texts;
    if (!claims.contains(name)) return texts;
    for (const Json& item : claims[name]) {
        if (item.is_string()) texts.push_back(item);
    }
    return texts;
}

std::string textIn(const Json& claims, const char* name) {
    return claims.contains(name) && claims[name].is_string() ? claims[name].get<std::string>() : "";
}

void checkTimes(const Json& claims, Instant now) {
    const auto seconds = static_cast<double>(toTime(now).time_since_epoch().count());
    if (!claims.contains("exp") || !claims["exp"].is_number()) refuseToken("has no expiry");
    if (claims["exp"].get<double>() <= seconds) refuseToken("has expired; get a new one");
    if (claims.contains("nbf") &&
        (!claims["nbf"].is_number() || claims["nbf"].get<double>() > seconds + kIssuersClockAheadBy.count()))
        refuseToken("is not valid yet");
}

}  // namespace

BearerVerifier::BearerVerifier(const Settings& settings) : settings_(settings.auth) {
    for (const std::string& issuer : settings_.issuers) issuers_.try_emplace(issuer, issuer, settings.tls.caDir);
}

Identity BearerVerifier::identify(const std::string& token, Instant now) {
    if (issuers_.empty()) fail(ErrorKind::NotAuthorized, "this site takes no tokens");
    const auto unverified = decodeToken(token);
    if (!unverified) refuseToken("is not a JSON Web Token with a known kind of signature");
    const std::string algorithm = headerOf(unverified.get(), "alg");
    if (equalIgnoringCase(algorithm, "none")) refuseToken("is unsigned");
    const auto issuer = issuers_.find(textIn(claimsOf(unverified.get()), "iss"));
    if (issuer == issuers_.end()) refuseToken("is from an issuer that this site does not list");

    const SigningKey key = issuer->second.find(headerOf(unverified.get(), "kid"), now);
    // The library would take the public key for a shared secret, if the token told it to.
    if (key.algorithm != algorithm) refuseToken("must have an RS256 or ES256 signature, as its key has");
    const auto verified = decodeToken(token, key.pem);
    if (!verified || jwt_get_alg(verified.get()) != jwt_str_alg(algorithm.c_str()))
        refuseToken("has a wrong signature");

    const Json claims = claimsOf(verified.get());
    checkTimes(claims, now);
    const Strings audiences = textsIn(claims, "aud");
    if (std::ranges::find_first_of(audiences, settings_.audiences) == audiences.end())
        refuseToken("is for another audience; ask for " + settings_.audiences.front());
    const std::string subject = textIn(claims, "sub");
    if (subject.empty() || subject != oneLine(subject)) refuseToken("has no usable subject");

    Identity identity{fmt::format("token:{},{}", issuer->first, subject)};
    for (const std::string& group : textsIn(claims, "wlcg.groups"))
        identity.attributes.push_back(fmt::format("group:{},{}", issuer->first, group));
    const Strings scopes = words(textIn(claims, "scope"));
    for (const auto& [right, scope] : kScopes) {
        if (!isAmong(scope, scopes)) identity.withheld[right] = fmt::format("your token lacks the scope {}", scope);
    }
    return identity;
}

}  // namespace gridgate
