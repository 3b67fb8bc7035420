// The certificates and CRLs in a PEM file.
#pragma once

#include <openssl/x509.h>

#include <filesystem>
#include <vector>

#include "system/openssl.h"

namespace gridgate {

using Certificate = Handle<X509, X509_free>;

struct PemFile {
    std::vector<Certificate> certificates;
    std::vector<Handle<X509_CRL, X509_CRL_free>> crls;
};

// Throws Error if the text is damaged, or has neither.
PemFile parsePem(std::string_view text, const std::filesystem::path& file);

}  // namespace gridgate
