// A token issuer's public keys, fetched from it when they are needed. They are stored too, so that a restart while the
// issuer is down shuts nobody out. Threads may share it.
#pragma once

#include "service/auth/signing_keys.h"
#include "service/store/store.h"

namespace gridgate {

class IssuerKeys {
public:
    IssuerKeys(std::string issuer, Path caDir, Store& store);

    // Throws a NotAuthorized Error if the issuer has no such key, and an Unavailable one if it cannot be asked.
    SigningKey find(const std::string& id, Instant now);

private:
    std::optional<SigningKey> known(const std::string& id, Instant now, Milliseconds oldest);
    SigningKey findAfterFetching(const std::string& id, Instant now) REQUIRES(fetching_);
    void refresh(Instant now) REQUIRES(fetching_);
    std::string addressOfKeys() const;
    Json fetch(const std::string& url) const;
    std::string nameInStore() const { return "keys of " + issuer_; }

    const std::string issuer_;
    const Path caDir_;
    Store& store_;

    Mutex fetching_;
    Instant asked_ GUARDED_BY(fetching_);
    std::string failure_ GUARDED_BY(fetching_);

    Mutex mutex_;
    SigningKeys keys_ GUARDED_BY(mutex_);
    Instant fetched_ GUARDED_BY(mutex_);
};

}  // namespace gridgate
