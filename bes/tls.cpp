#include "gridgate/bes/tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <cstring>
#include <filesystem>

namespace gridgate::bes {
namespace {

std::string opensslReason() {
    const unsigned long code = ERR_get_error();
    const char* reason = ERR_SYSTEM_ERROR(code) ? std::strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason != nullptr ? reason : "unknown cause";
}

std::string hostIn(const std::string& url) {
    const std::string rest = url.substr(std::string_view("https://").size());
    return rest.starts_with('[') ? rest.substr(1, rest.find_first_of("]/") - 1)
                                 : rest.substr(0, rest.find_first_of(":/"));
}

void trustAuthorities(SSL_CTX* context, const std::string& given) {
    const char* chosen = given.empty() ? std::getenv("X509_CERT_DIR") : given.c_str();
    if (chosen == nullptr || *chosen == '\0') {
        SSL_CTX_set_default_verify_dir(context);
        SSL_CTX_load_verify_dir(context, "/etc/grid-security/certificates");
        return;
    }
    if (std::error_code unreadable; !std::filesystem::is_directory(chosen, unreadable)) {
        throw ArgumentError(std::string(given.empty() ? "X509_CERT_DIR" : "caFolder") + " is " + chosen +
                            ", which is not a folder");
    }
    SSL_CTX_load_verify_dir(context, chosen);
}

int verifyServer(X509_STORE_CTX* chain, void* refusal) {
    if (X509_verify_cert(chain) == 1) return 1;
    *static_cast<std::string*>(refusal) = X509_verify_cert_error_string(X509_STORE_CTX_get_error(chain));
    return 0;
}

void useCertificate(SSL_CTX* context, const Credentials& credentials) {
    const std::string& certificate = credentials.certificateFile;
    const std::string& key = credentials.keyFile.empty() ? certificate : credentials.keyFile;
    if (SSL_CTX_use_certificate_chain_file(context, certificate.c_str()) != 1)
        throw ArgumentError("cannot use the certificate " + certificate + ": " + opensslReason());
    if (SSL_CTX_use_PrivateKey_file(context, key.c_str(), SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        throw ArgumentError("cannot use " + key + " as the certificate's key: " + opensslReason());
}

}  // namespace

TlsContext clientTls(const Endpoint& endpoint, std::string& refusal) {
    TlsContext owned(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX* context = owned.get();
    if (context == nullptr) throw Error("cannot set up TLS: " + opensslReason());
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_cert_verify_callback(context, verifyServer, &refusal);
    trustAuthorities(context, endpoint.caFolder);
    const std::string host = hostIn(endpoint.url);
    X509_VERIFY_PARAM* wanted = SSL_CTX_get0_param(context);
    if (host.empty() || (X509_VERIFY_PARAM_set1_ip_asc(wanted, host.c_str()) != 1 &&
                         X509_VERIFY_PARAM_set1_host(wanted, host.data(), host.size()) != 1))
        throw ArgumentError("the service's URL \"" + endpoint.url + "\" names no host");
    if (!endpoint.credentials.certificateFile.empty()) useCertificate(context, endpoint.credentials);
    return owned;
}

}  // namespace gridgate::bes
