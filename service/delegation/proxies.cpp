#include "service/delegation/proxies.h"

#include <openssl/pem.h>

#include "model/error.h"
#include "system/pem.h"

namespace gridgate {
namespace {

Key keyIn(const std::string& pem) {
    return Key(PEM_read_bio_PrivateKey(streamOf(pem).get(), nullptr, nullptr, nullptr));
}

}  // namespace

// Grid tools read only RSA keys, and some only in this older form.
std::string newProxyKey() {
    const Key key(EVP_PKEY_Q_keygen(nullptr, nullptr, "RSA", size_t{2048}));
    return pemBy([&](BIO* output) {
        return PEM_write_bio_PrivateKey_traditional(output, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
}

std::string proxyRequestFor(const std::string& key) {
    const Key pair = keyIn(key);
    const Handle<X509_REQ, X509_REQ_free> request(X509_REQ_new());
    X509_REQ_set_pubkey(request.get(), pair.get());
    X509_REQ_sign(request.get(), pair.get(), EVP_sha256());
    return pemBy([&](BIO* output) { return PEM_write_bio_X509_REQ(output, request.get()); });
}

SignedProxy completeProxy(const std::string& key, const std::string& certificates) {
    if (contains(certificates, "PRIVATE KEY"))
        failElement(ErrorKind::Invalid, "Proxy", "has a private key; send only the signed request and its chain");
    const std::vector<Certificate> chain = parsePem(certificates, "Proxy").certificates;
    const bool isForKey =
        !key.empty() && !chain.empty() && X509_check_private_key(chain[0].get(), keyIn(key).get()) == 1;
    const bool isSigned = chain.size() > 1 && X509_verify(chain[0].get(), X509_get0_pubkey(chain[1].get())) == 1;
    ERR_clear_error();
    if (!isForKey)
        failElement(ErrorKind::Invalid, "Proxy",
                    "is not for a recent request of yours; ask for a new request, and sign that");
    if (!isSigned) failElement(ErrorKind::Invalid, "Proxy", "must be followed by the certificate that has signed it");
    std::string file = pemOf(chain[0].get()) + key;
    for (size_t i = 1; i < chain.size(); ++i) file += pemOf(chain[i].get());
    return {file, derOf(chain), expiryOf(chain)};
}

std::string certificatesIn(const std::string& proxy) {
    std::string text;
    for (const Certificate& each : parsePem(proxy, "Proxy").certificates) text += pemOf(each.get());
    return text;
}

}  // namespace gridgate
