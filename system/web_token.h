// Reads a JSON Web Token. Nothing here checks its signature.
#pragma once

#include "model/json.h"
#include "system/base64.h"

namespace gridgate {

struct WebToken {
    Json header;
    Json claims;
    std::string signedText;
    std::string signature;

    // Nothing if the text has another form.
    static std::optional<WebToken> parse(std::string_view text) {
        const std::vector<std::string_view> parts = split(text, ".");
        if (parts.size() != 3 || !madeOf(text, ".-_=")) return std::nullopt;
        const auto objectIn = [](std::string_view part) {
            const auto isShallow = [](int depth, Json::parse_event_t, Json&) { return depth < 16; };
            return Json::parse(fromBase64Url(std::string(part)).value_or(""), isShallow, /*allow_exceptions=*/false);
        };
        WebToken token{objectIn(parts[0]), objectIn(parts[1]), std::string(text.substr(0, text.rfind('.'))),
                       fromBase64Url(std::string(parts[2])).value_or("")};
        return token.header.is_object() && token.claims.is_object() ? std::optional(token) : std::nullopt;
    }

    std::optional<Time> expiry() const {
        constexpr double kYear9999 = 253'370'764'800;
        if (!claims.contains("exp") || !claims["exp"].is_number()) return std::nullopt;
        return Time(Seconds(static_cast<int64_t>(std::clamp(claims["exp"].get<double>(), 0.0, kYear9999))));
    }
};

// Nothing for a token that does not say, or is of another kind.
inline std::optional<Time> expiryOfToken(std::string_view text) {
    const std::optional<WebToken> token = WebToken::parse(text);
    return token ? token->expiry() : std::nullopt;
}

}  // namespace gridgate
