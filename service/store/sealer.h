// Encrypts the credentials in the store, with AES-256-GCM and a key that is kept elsewhere. Threads may share it.
#pragma once

#include "system/system.h"

namespace gridgate {

constexpr const char* kCredentialKeyFile = "credentials.key";  // in state_dir, unless the site names another

class Sealer {
public:
    // `secret` is the content of `file`. Throws Error if it is too short.
    Sealer(std::string_view secret, Path file);

    // With the key in that file, which is made if it is missing.
    static Sealer withOwnKey(const Path& file);

    // The sealed text opens only for the same `row`, so it cannot be moved to another's.
    std::string seal(std::string_view text, std::string_view row) const;

    // Throws an Unavailable Error that names the key's file, if the text was sealed with another key.
    std::string open(std::string_view sealed, std::string_view row) const;

private:
    std::string key_;
    Path file_;
};

}  // namespace gridgate
