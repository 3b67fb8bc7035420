#include "service/auth/bearer.h"

#include "system/web_token.h"

namespace gridgate {
namespace {

constexpr Seconds kIssuersClockAheadBy(60);

// WLCG's, and SciTokens'.
constexpr std::array<std::string_view, 2> kAnyAudiences = {"https://wlcg.cern.ch/jwt/v1/any", "ANY"};

// Either scope gives the right.
struct RightsScopes {
    Right right;
    std::string_view wlcg;
    std::string_view sciTokens;
};

constexpr RightsScopes kScopes[] = {{Right::Read, "compute.read", "condor:/READ"},
                                    {Right::Create, "compute.create", "condor:/WRITE"},
                                    {Right::Modify, "compute.modify", "condor:/WRITE"},
                                    {Right::Cancel, "compute.cancel", "condor:/WRITE"}};

// A token that has a scope of these kinds was meant to do only what its scopes say.
constexpr std::array<std::string_view, 6> kCapabilityScopes = {"compute.*", "storage.*", "condor:*",
                                                               "read:*",    "write:*",   "queue:*"};

[[noreturn]] void refuseToken(std::string_view why) {
    fail(ErrorKind::NotAuthorized, "your token {}", why);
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

void checkHeader(const Json& header) {
    if (equalIgnoringCase(textIn(header, "alg"), "none")) refuseToken("is unsigned");
    if (header.contains("typ") &&
        !isAmong(lowerCase(textIn(header, "typ")), Strings{"jwt", "at+jwt", "application/at+jwt"}))
        refuseToken("is no access token; its typ must be JWT or at+jwt");
    if (header.contains("crit")) refuseToken("needs an extension that this site does not know (crit)");
}

void checkTimes(const WebToken& token, Time now) {
    const Json& claims = token.claims;
    if (!token.expiry()) refuseToken("has no expiry");
    if (token.expiry() <= now) refuseToken("has expired; get a new one");
    const auto latest = static_cast<double>((now + kIssuersClockAheadBy).time_since_epoch().count());
    if (claims.contains("nbf") && (!claims["nbf"].is_number() || claims["nbf"].get<double>() > latest))
        refuseToken("is not valid yet");
}

void checkAudience(const Json& claims, const AuthSettings& settings) {
    const auto isOurs = [&](const std::string& audience) {
        return isAmong(audience, settings.audiences) || (settings.takesAnyAudience && isAmong(audience, kAnyAudiences));
    };
    if (std::ranges::none_of(textsIn(claims, "aud"), isOurs))
        refuseToken("is for another audience; ask for " + settings.audiences.front());
}

std::map<Right, std::string> rightsLacking(const Strings& scopes, bool groupsSuffice) {
    std::map<Right, std::string> withheld;
    if (groupsSuffice && std::ranges::find_first_of(scopes, kCapabilityScopes, matchesPattern) == scopes.end())
        return withheld;
    for (const auto& [right, wlcg, sciTokens] : kScopes) {
        if (!isAmong(wlcg, scopes) && !isAmong(sciTokens, scopes))
            withheld[right] = fmt::format("your token lacks the scope {}", wlcg);
    }
    return withheld;
}

}  // namespace

BearerVerifier::BearerVerifier(const Settings& settings, Store& store) : settings_(settings.auth) {
    for (const std::string& issuer : settings_.issuers) issuers_.try_emplace(issuer, issuer, settings.tls.caDir, store);
}

Identity BearerVerifier::identify(const std::string& text, Instant now) {
    if (issuers_.empty()) fail(ErrorKind::NotAuthorized, "this site takes no tokens");
    const std::optional<WebToken> token = WebToken::parse(text);
    if (!token) refuseToken("is not a JSON Web Token");
    checkHeader(token->header);
    const Json& claims = token->claims;
    const auto issuer = issuers_.find(textIn(claims, "iss"));
    if (issuer == issuers_.end()) refuseToken("is from an issuer that this site does not list");

    const SigningKey key = issuer->second.find(textIn(token->header, "kid"), now);
    if (key.algorithm != textIn(token->header, "alg"))
        refuseToken("must have an RS256 or ES256 signature, as its key has");
    if (!key.hasSigned(token->signedText, token->signature)) refuseToken("has a wrong signature");

    checkTimes(*token, toTime(now));
    checkAudience(claims, settings_);
    if (claims.contains("wlcg.ver") && !(textIn(claims, "wlcg.ver") + ".").starts_with("1."))
        refuseToken("is of a version of the WLCG profile that this site does not know; its wlcg.ver must be 1.x");
    const std::string subject = textIn(claims, "sub");
    if (subject.empty() || subject != oneLine(subject)) refuseToken("has no usable subject");

    Identity identity{fmt::format("token:{},{}", issuer->first, subject)};
    for (const std::string& group : textsIn(claims, "wlcg.groups"))
        identity.attributes.push_back(fmt::format("group:{},{}", issuer->first, group));
    const bool groupsSuffice = !identity.attributes.empty() && isAmong(issuer->first, settings_.groupIssuers);
    identity.withheld = rightsLacking(words(textIn(claims, "scope")), groupsSuffice);
    return identity;
}

}  // namespace gridgate
