// The server's side of TLS. Threads may share these.
#pragma once

#include <memory>
#include <mutex>

#include "config/settings.h"
#include "system/system.h"

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): the library's name

namespace gridgate::http {

// Null for plain HTTP.
using TlsContext = std::shared_ptr<ssl_ctx_st>;

// Throws an Error that names the file at fault.
TlsContext loadTls(const TlsSettings& settings, System& system);

// What new connections get. One that is open keeps what it began with.
class CurrentTls {
public:
    TlsContext get() const {
        const std::lock_guard lock(mutex_);
        return context_;
    }

    void set(TlsContext context) {
        const std::lock_guard lock(mutex_);
        context_ = std::move(context);
    }

private:
    mutable std::mutex mutex_;
    TlsContext context_;
};

}  // namespace gridgate::http
