// The public keys with which tokens are signed, as an issuer publishes them.
#pragma once

#include <map>

#include "model/json.h"

namespace gridgate {

struct SigningKey {
    std::string algorithm;  // RS256 or ES256: the one that a key of its type may be used with
    std::string pem;

    // `signature` is as a token has it, once it is decoded.
    bool hasSigned(const std::string& text, const std::string& signature) const;
};

using SigningKeys = std::map<std::string, SigningKey>;  // by key id

// Reads a JSON Web Key Set. A key that is malformed, or of another kind, is left out. Throws if it is no such set.
SigningKeys keysIn(const Json& set);

}  // namespace gridgate
