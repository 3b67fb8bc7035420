// The client's side of TLS. This header is not installed.
#pragma once

#include <openssl/ssl.h>

#include "gridgate/bes/connection.h"

namespace gridgate::bes {

using TlsContext = std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)>;

// Accepts only a server that a trusted CA names as the URL's host, and writes why it did not to `refusal`, which must
// outlive the context. Throws ArgumentError if the URL has no host, or the endpoint's files cannot be used.
TlsContext clientTls(const Endpoint& endpoint, std::string& refusal);

}  // namespace gridgate::bes
