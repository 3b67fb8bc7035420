// Where a request comes from, and the credentials that came with it. Nothing here has been verified yet.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace gridgate {

// The other end of a connection.
struct Peer {
    std::string address{};
    std::string certificates{};  // in DER, one after another, the peer's own first; the peer has that one's key
};

// A Bearer token, or a password with its user's name.
struct Secret {
    std::optional<std::string> user;
    std::string text;
};

using Secrets = std::vector<Secret>;

}  // namespace gridgate
