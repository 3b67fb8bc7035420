#include "system/pem.h"

#include <openssl/pem.h>

#include <algorithm>
#include <utility>

#include "model/error.h"

namespace gridgate {

PemFile parsePem(std::string_view text, const std::filesystem::path& file) {
    const Handle<BIO, BIO_free> input = streamOf(text);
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

Handle<BIO, BIO_free> streamOf(std::string_view text) {
    return Handle<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

std::string pemBy(const std::function<int(BIO*)>& write) {
    const Handle<BIO, BIO_free> output(BIO_new(BIO_s_mem()));
    if (write(output.get()) != 1) fail(ErrorKind::Invalid, "a key or certificate is not valid: {}", opensslReason());
    char* text = nullptr;
    const long size = BIO_get_mem_data(output.get(), &text);
    return {text, text + size};
}

std::string pemOf(const X509* certificate) {
    return pemBy([&](BIO* output) { return PEM_write_bio_X509(output, certificate); });
}

std::string derOf(const std::vector<Certificate>& certificates) {
    return pemBy([&](BIO* output) {
        const auto write = [&](const Certificate& each) { return i2d_X509_bio(output, each.get()) == 1; };
        return int{std::ranges::all_of(certificates, write)};
    });
}

Time timeOf(const ASN1_TIME* time) {
    std::tm fields{};
    return ASN1_TIME_to_tm(time, &fields) == 1 ? Time(Seconds(::timegm(&fields))) : Time();
}

Time expiryOf(const std::vector<Certificate>& chain) {
    Time first = Time::max();
    for (const Certificate& each : chain) first = std::min(first, timeOf(X509_get0_notAfter(each.get())));
    return first;
}

}  // namespace gridgate
