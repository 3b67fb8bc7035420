// The server's side of TLS. Threads may share these.
#pragma once

#include <memory>

#include "config/settings.h"
#include "system/mutex.h"
#include "system/system.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::http {

// Null for plain HTTP.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

// Throws an Error that names the file at fault.
TlsContext loadTls(const TlsSettings& settings, System& system);

// When the certificate expires. Nothing for plain HTTP.
std::optional<Time> expiryOf(const TlsContext& context);

// What new connections get. One that is open keeps what it began with.
class CurrentTls {
public:
    TlsContext get() const {
        const Lock lock(mutex_);
        return context_;
    }

    void set(TlsContext context) {
        const Lock lock(mutex_);
        context_ = std::move(context);
    }

private:
    mutable Mutex mutex_;
    TlsContext context_ GUARDED_BY(mutex_);
};

}  // namespace gridgate::http
