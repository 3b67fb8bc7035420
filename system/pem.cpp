#include "system/pem.h"

#include <openssl/pem.h>

#include <utility>

#include "model/error.h"

namespace gridgate {

PemFile parsePem(std::string_view text, const std::filesystem::path& file) {
    const Handle<BIO, BIO_free> input(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
    STACK_OF(X509_INFO)* items = PEM_X509_INFO_read_bio(input.get(), nullptr, nullptr, nullptr);
    if (items == nullptr) fail(ErrorKind::Invalid, "{} is not valid PEM: {}", file.native(), opensslReason());
    PemFile parsed;
    for (int i = 0; i < sk_X509_INFO_num(items); ++i) {
        X509_INFO* item = sk_X509_INFO_value(items, i);
        if (item->x509 != nullptr) parsed.certificates.emplace_back(std::exchange(item->x509, nullptr));
        if (item->crl != nullptr) parsed.crls.emplace_back(std::exchange(item->crl, nullptr));
    }
    sk_X509_INFO_pop_free(items, X509_INFO_free);
    if (parsed.certificates.empty() && parsed.crls.empty())
        fail(ErrorKind::Invalid, "{} has no certificate or CRL in PEM", file.native());
    return parsed;
}

}  // namespace gridgate
