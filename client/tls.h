// The client's side of TLS.
#pragma once

#include <openssl/ssl.h>

#include "client/credentials.h"
#include "system/openssl.h"

namespace gridgate::client {

// Accepts only a server that a trusted CA names as the URL's host, and writes why it did not to `refusal`.
// Throws Error if the credentials' files cannot be used.
Handle<SSL_CTX, SSL_CTX_free> clientTls(const std::string& url, const Credentials& credentials, std::string& refusal);

}  // namespace gridgate::client
