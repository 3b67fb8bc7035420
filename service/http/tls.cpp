#include "service/http/tls.h"

#include <openssl/ssl.h>

#include "model/error.h"
#include "system/pem.h"

namespace gridgate::http {
namespace {

void useCertificates(SSL_CTX* context, const Path& file, std::string_view text) {
    const PemFile chain = parsePem(text, file);
    bool used = !chain.certificates.empty() && SSL_CTX_use_certificate(context, chain.certificates[0].get()) == 1;
    for (size_t i = 1; i < chain.certificates.size(); ++i)
        used = used && SSL_CTX_add1_chain_cert(context, chain.certificates[i].get()) == 1;
    if (!used) fail(ErrorKind::Invalid, "cannot use the certificate {}: {}", file.native(), opensslReason());
    if (X509_cmp_current_time(X509_get0_notAfter(chain.certificates[0].get())) < 0)
        fail(ErrorKind::Invalid, "the certificate {} has expired", file.native());
}

void useKey(SSL_CTX* context, const Path& file, std::string_view text) {
    const Handle<BIO, BIO_free> input = streamOf(text);
    const auto noPassphrase = [](char*, int, int, void*) { return -1; };
    const Handle<EVP_PKEY, EVP_PKEY_free> key(PEM_read_bio_PrivateKey(input.get(), nullptr, noPassphrase, nullptr));
    const bool fits = key && X509_check_private_key(SSL_CTX_get0_certificate(context), key.get()) == 1 &&
                      SSL_CTX_use_PrivateKey(context, key.get()) == 1;
    ERR_clear_error();
    if (!key) fail(ErrorKind::Invalid, "{} is not a key in PEM without a passphrase", file.native());
    if (!fits) fail(ErrorKind::Invalid, "the key {} does not match tls.certificate", file.native());
}

}  // namespace

TlsContext loadTls(const TlsSettings& settings, System& system) {
    if (!settings.isOn()) return nullptr;
    TlsContext owned(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX* context = owned.get();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES");
    // A resumed session would come without the caller's chain.
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE |
                                     SSL_OP_IGNORE_UNEXPECTED_EOF);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS);
    useCertificates(context, settings.certificate, system.readSiteFile(settings.certificate));
    useKey(context, settings.key, system.readSiteFile(settings.key));
    if (!settings.caDir.empty()) {
        // The handshake only proves that the caller has the key. The chain is judged with each request, so that a
        // refusal can say why, and an expiry or a new CRL reaches connections that are open.
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
        SSL_CTX_set_cert_verify_callback(
            context, [](X509_STORE_CTX*, void*) { return 1; }, nullptr);
    }
    return owned;
}

std::optional<Time> expiryOf(const TlsContext& context) {
    if (!context) return std::nullopt;
    return timeOf(X509_get0_notAfter(SSL_CTX_get0_certificate(context.get())));
}

}  // namespace gridgate::http
