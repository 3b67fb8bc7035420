// Certificates, CRLs and keys, to and from PEM.
#pragma once

#include <openssl/x509.h>

#include <filesystem>
#include <functional>
#include <vector>

#include "model/time.h"
#include "system/openssl.h"

namespace gridgate {

using Certificate = Handle<X509, X509_free>;
using Key = Handle<EVP_PKEY, EVP_PKEY_free>;

struct PemFile {
    std::vector<Certificate> certificates;
    std::vector<Handle<X509_CRL, X509_CRL_free>> crls;
};

// Throws Error if the text is damaged, or has neither.
PemFile parsePem(std::string_view text, const std::filesystem::path& file);

// A stream from which OpenSSL can read the text, which must outlive it.
Handle<BIO, BIO_free> streamOf(std::string_view text);

// What one of OpenSSL's PEM_write_bio functions writes. Throws Error if it fails.
std::string pemBy(const std::function<int(BIO*)>& write);
std::string pemOf(const X509* certificate);

// In DER, one after another.
std::string derOf(const std::vector<Certificate>& certificates);

Time timeOf(const ASN1_TIME* time);

// When the first of them expires.
Time expiryOf(const std::vector<Certificate>& chain);

}  // namespace gridgate
