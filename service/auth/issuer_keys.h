// A token issuer's public keys, fetched from it when they are needed. Threads may share it.
#pragma once

#include <map>

#include "system/mutex.h"
#include "system/system.h"

namespace gridgate {

struct SigningKey {
    std::string algorithm;  // RS256 or ES256: the one that a key of its type may be used with
    std::string pem;
};

using SigningKeys = std::map<std::string, SigningKey>;  // by key id

class IssuerKeys {
public:
    IssuerKeys(std::string issuer, Path caDir) : issuer_(std::move(issuer)), caDir_(std::move(caDir)) {}

    // Throws a NotAuthorized Error if the issuer has no such key, and an Unavailable one if it cannot be asked.
    SigningKey find(const std::string& id, Instant now);

private:
    std::optional<SigningKey> known(const std::string& id, Instant now, Milliseconds oldest);
    SigningKey findAfterFetching(const std::string& id, Instant now) REQUIRES(fetching_);
    void refresh(Instant now) REQUIRES(fetching_);
    std::string fetch(const std::string& url) const;

    const std::string issuer_;
    const Path caDir_;

    Mutex fetching_;
    Instant asked_ GUARDED_BY(fetching_);
    std::string failure_ GUARDED_BY(fetching_);

    Mutex mutex_;
    SigningKeys keys_ GUARDED_BY(mutex_);
    Instant fetched_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
