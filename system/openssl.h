// Ownership of the objects of C libraries, and OpenSSL's errors as text.
#pragma once

#include <openssl/err.h>

#include <memory>
#include <string>

namespace gridgate {

template <auto release>
struct ReleasedBy {
    void operator()(auto* object) const { release(object); }
};

template <class T, auto release>
using Handle = std::unique_ptr<T, ReleasedBy<release>>;

// The first of this thread's errors, which are then forgotten.
inline std::string opensslReason() {
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    return reason != nullptr ? reason : "unknown cause";
}

}  // namespace gridgate
