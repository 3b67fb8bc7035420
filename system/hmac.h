// HMAC-SHA256, by OpenSSL.
#pragma once

#include <openssl/hmac.h>

#include "system/base64.h"

namespace gridgate {

// In base64.
inline std::string hmacOf(std::string_view content, std::string_view key) {
    unsigned char digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
             reinterpret_cast<const unsigned char*>(content.data()), content.size(), digest, &size) == nullptr)
        throw std::bad_alloc();
    return toBase64({reinterpret_cast<const char*>(digest), size});
}

}  // namespace gridgate
