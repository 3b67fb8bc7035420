#include "client/tls.h"

#include <openssl/x509v3.h>

#include <filesystem>

#include "model/error.h"
#include "model/text.h"
#include "system/descriptor.h"

namespace gridgate::client {
namespace {

std::string hostIn(std::string_view url) {
    const std::string_view authority = split(url, "/").at(2);
    return std::string(authority.starts_with('[') ? split(authority.substr(1), "]").front()
                                                  : split(authority, ":").front());
}

void trustAuthorities(SSL_CTX* context) {
    const char* chosen = std::getenv("X509_CERT_DIR");
    if (chosen == nullptr || *chosen == '\0') {
        SSL_CTX_set_default_verify_dir(context);
        SSL_CTX_load_verify_dir(context, "/etc/grid-security/certificates");
        return;
    }
    if (!std::filesystem::is_directory(chosen))
        fail(ErrorKind::Invalid, "X509_CERT_DIR is {}, which is not a folder", chosen);
    SSL_CTX_load_verify_dir(context, chosen);
}

int verifyServer(X509_STORE_CTX* chain, void* refusal) {
    if (X509_verify_cert(chain) == 1) return 1;
    *static_cast<std::string*>(refusal) = X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
    return 0;
}

void useCertificate(SSL_CTX* context, const Credentials& credentials) {
    for (const std::string& file : {credentials.certificateFile, credentials.keyFile})
        readFile(file);  // for its plainer errors
    if (SSL_CTX_use_certificate_chain_file(context, credentials.certificateFile.c_str()) != 1)
        fail(ErrorKind::Invalid, "cannot use the certificate {}: {}", credentials.certificateFile, opensslReason());
    if (SSL_CTX_use_PrivateKey_file(context, credentials.keyFile.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        fail(ErrorKind::Invalid, "cannot use {} as the certificate's key: {}", credentials.keyFile, opensslReason());
}

}  // namespace

Handle<SSL_CTX, SSL_CTX_free> clientTls(const std::string& url, const Credentials& credentials, std::string& refusal) {
    Handle<SSL_CTX, SSL_CTX_free> owned(SSL_CTX_new(TLS_client_method()));
    SSL_CTX* context = owned.get();
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_cert_verify_callback(context, verifyServer, &refusal);
    trustAuthorities(context);
    const std::string host = hostIn(url);
    X509_VERIFY_PARAM* wanted = SSL_CTX_get0_param(context);
    if (host.empty() || (X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) != 1 &&
                         X509_VERIFY_PARAM_set1_host(wanted, host.data(), host.size()) != 1))
        fail(ErrorKind::Invalid, "the service's URL \"{}\" names no host", url);
    if (!credentials.certificateFile.empty()) useCertificate(context, credentials);
    return owned;
}

}  // namespace gridgate::client
