// Base64, by OpenSSL.
#pragma once

#include <openssl/evp.h>

#include <algorithm>
#include <optional>
#include <string>

namespace gridgate {

inline std::string toBase64(std::string_view bytes) {
    std::string text((bytes.size() + 2) / 3 * 4, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                    static_cast<int>(bytes.size()));
    return text;
}

// The padding may be left out.
inline std::optional<std::string> fromBase64(std::string_view encoded) {
    std::string text(encoded.substr(0, encoded.find_last_not_of('=') + 1));
    const size_t size = text.size() * 3 / 4;
    text.append((4 - text.size() % 4) % 4, '=');
    std::string bytes(text.size(), '\0');
    if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                        reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size())) < 0) {
        return std::nullopt;
    }
    return bytes.substr(0, size);
}

// In the alphabet of URLs and tokens.
inline std::optional<std::string> fromBase64Url(std::string text) {
    std::ranges::replace(text, '-', '+');
    std::ranges::replace(text, '_', '/');
    return fromBase64(text);
}

}  // namespace gridgate
