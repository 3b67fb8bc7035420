// The command that delegates a proxy or a token. For a proxy, the site makes the key and the client signs its request,
// so no private key travels.
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "client/commands.h"
#include "client/service.h"
#include "client/table.h"
#include "client/time_flags.h"
#include "system/descriptor.h"
#include "system/pem.h"
#include "system/random.h"
#include "system/web_token.h"

namespace gridgate::client {
namespace {

constexpr const char* kRoute = "/v1/delegation";
constexpr Seconds kUsualLifetime = std::chrono::hours(12);
constexpr Seconds kClocksApart = std::chrono::minutes(5);

using ProxyInfo = Handle<PROXY_CERT_INFO_EXTENSION, PROXY_CERT_INFO_EXTENSION_free>;

Time presentTime() {
    return std::chrono::floor<Seconds>(std::chrono::system_clock::now());
}

// Null unless it is a proxy.
ProxyInfo proxyInfoOf(const X509* certificate) {
    return ProxyInfo(
        static_cast<PROXY_CERT_INFO_EXTENSION*>(X509_get_ext_d2i(certificate, NID_proxyCertInfo, nullptr, nullptr)));
}

// As RFC 3820 has it. A proxy of a limited proxy is limited too.
Certificate proxyFor(EVP_PKEY* publicKey, const X509* signer, EVP_PKEY* signersKey, Time expiry) {
    Certificate proxy(X509_new());
    const uint64_t serial = std::stoull(randomHex(4), nullptr, 16) / 2 + 1;
    const Handle<X509_NAME, X509_NAME_free> name(X509_NAME_dup(X509_get_subject_name(signer)));
    X509_NAME_add_entry_by_NID(name.get(), NID_commonName, MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(std::to_string(serial).c_str()), -1, -1, 0);
    X509_set_version(proxy.get(), X509_VERSION_3);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(proxy.get()), serial);
    X509_set_subject_name(proxy.get(), name.get());
    X509_set_issuer_name(proxy.get(), X509_get_subject_name(signer));
    X509_set_pubkey(proxy.get(), publicKey);
    ASN1_TIME_set(X509_getm_notBefore(proxy.get()), (presentTime() - kClocksApart).time_since_epoch().count());
    ASN1_TIME_set(X509_getm_notAfter(proxy.get()), expiry.time_since_epoch().count());

    const ProxyInfo inherited = proxyInfoOf(signer);
    const ProxyInfo info(PROXY_CERT_INFO_EXTENSION_new());
    info->proxyPolicy->policyLanguage =
        inherited ? OBJ_dup(inherited->proxyPolicy->policyLanguage) : OBJ_nid2obj(NID_id_ppl_inheritAll);
    X509_add1_ext_i2d(proxy.get(), NID_proxyCertInfo, info.get(), 1, X509V3_ADD_DEFAULT);
    const Handle<X509_EXTENSION, X509_EXTENSION_free> usage(
        X509V3_EXT_conf_nid(nullptr, nullptr, NID_key_usage, "critical,digitalSignature,keyEncipherment"));
    X509_add_ext(proxy.get(), usage.get(), -1);
    if (X509_sign(proxy.get(), signersKey, EVP_sha256()) <= 0)
        fail(ErrorKind::Invalid, "cannot sign a proxy: {}", opensslReason());
    return proxy;
}

std::string signedProxy(Service& service, const bes::Credentials& own, std::optional<Seconds> lifetime) {
    const std::vector<Certificate> chain = parsePem(readFile(own.certificateFile), own.certificateFile).certificates;
    const std::string keyText = readFile(own.keyFile);
    const Key key(PEM_read_bio_PrivateKey(streamOf(keyText).get(), nullptr, nullptr, nullptr));
    if (chain.empty() || !key || X509_check_private_key(chain[0].get(), key.get()) != 1)
        fail(ErrorKind::Invalid, "{} does not have the key of {}", own.keyFile, own.certificateFile);
    if (expiryOf(chain) <= presentTime())
        fail(ErrorKind::Invalid, "{} has expired; get a new proxy", own.certificateFile);
    if (!lifetime && !proxyInfoOf(chain[0].get())) lifetime = kUsualLifetime;
    const Time expiry = lifetime ? std::min(presentTime() + *lifetime, expiryOf(chain)) : expiryOf(chain);

    const auto [pem] = fromJson<ProxyRequest>(service.send(bes::JsonMethod::Post, fmt::format("{}/request", kRoute)));
    const Handle<X509_REQ, X509_REQ_free> request(
        PEM_read_bio_X509_REQ(streamOf(pem).get(), nullptr, nullptr, nullptr));
    if (!request) fail(ErrorKind::Invalid, "the service's request for a proxy cannot be read: {}", opensslReason());
    std::string text = pemOf(proxyFor(X509_REQ_get0_pubkey(request.get()), chain[0].get(), key.get(), expiry).get());
    for (const Certificate& each : chain) text += pemOf(each.get());
    return text;
}

DelegationOffer offerFor(Service& service, const ServiceAddress& address, const DelegateOptions& options) {
    const std::optional<Seconds> lifetime = secondsFlag("--lifetime", options.lifetime);
    bes::Credentials own{.certificateFile = options.proxyFile, .keyFile = options.proxyFile};
    if (!options.tokenFile.empty()) own.token = trim(withoutByteOrderMark(readFile(options.tokenFile)));
    if (options.proxyFile.empty() && options.tokenFile.empty()) own = gridCredentialsFor(address);
    if (own.token.empty() && own.certificateFile.empty())
        fail(ErrorKind::Invalid, "there is no proxy or token to delegate; give --proxy FILE or --token FILE");
    if (!own.token.empty() && !lifetime && !expiryOfToken(own.token))
        fail(ErrorKind::Invalid, "the token does not say when it expires; give --lifetime");
    if (!own.token.empty() && !bes::isSafeForPassword(service.url()))
        fail(ErrorKind::Invalid, "will not send a token to {} without TLS; use https://", service.url());

    DelegationOffer offer{.token = own.token};
    if (!own.token.empty() && lifetime) offer.tokenExpiry = presentTime() + *lifetime;
    if (!own.certificateFile.empty()) offer.proxy = signedProxy(service, own, lifetime);
    return offer;
}

std::string wordsOf(const DelegationInfo& delegation) {
    std::string text;
    for (const auto& [kind, expiry] : {std::pair("proxy", delegation.proxyExpiry), {"token", delegation.tokenExpiry}}) {
        if (!expiry) continue;
        text +=
            fmt::format("the {}{} {} {}\n", kind, delegation.vo.empty() ? "" : " for the VO " + oneLine(delegation.vo),
                        *expiry > presentTime() ? "is delegated until" : "expired at", localTime(*expiry));
    }
    return text.empty() ? "nothing is delegated\n" : text;
}

}  // namespace

int delegate(const ServiceAddress& address, const DelegateOptions& options, ListFormat format) {
    Service service(address);
    const Json reply = options.onlyShows ? service.read(kRoute)
                       : options.removes
                           ? service.send(bes::JsonMethod::Delete, kRoute)
                           : service.send(bes::JsonMethod::Put, kRoute, toJson(offerFor(service, address, options)));
    fmt::print("{}", format == ListFormat::Json ? reply.dump(2) + "\n" : wordsOf(fromJson<DelegationInfo>(reply)));
    return 0;
}

}  // namespace gridgate::client
