#include "service/auth/certificates.h"

#include <openssl/x509v3.h>

#include "config/map_file.h"
#include "service/auth/voms.h"
#include "system/descriptor.h"
#include "system/log.h"

namespace gridgate {
namespace {

constexpr std::string_view kLimitedProxyPolicy = "1.3.6.1.4.1.3536.1.1.1.9";  // Globus's

void freeCertificates(STACK_OF(X509) * certificates) {
    sk_X509_pop_free(certificates, X509_free);
}

using CertificateStack = Handle<STACK_OF(X509), freeCertificates>;

// Such as 5e5501f3.0 for a CA, or 5e5501f3.r0 for its CRL.
bool isHashedName(std::string_view name) {
    const std::vector<std::string_view> parts = split(name, ".");
    return parts.size() == 2 && parts[0].size() == 8 &&
           parts[0].find_first_not_of("0123456789abcdef") == std::string::npos &&
           parseNumber<uint32_t>(parts[1].substr(parts[1].starts_with('r') ? 1 : 0));
}

CertificateStack decodeChain(std::string_view der) {
    CertificateStack chain(sk_X509_new_null());
    const auto* at = reinterpret_cast<const unsigned char*>(der.data());
    for (const unsigned char* end = at + der.size(); at < end;) {
        X509* certificate = d2i_X509(nullptr, &at, end - at);
        if (certificate == nullptr)
            fail(ErrorKind::NotAuthorized, "your certificate cannot be read: {}", opensslReason());
        sk_X509_push(chain.get(), certificate);
    }
    return chain;
}

std::string textOf(const ASN1_OBJECT* object, bool asNumbers) {
    const int known = asNumbers ? NID_undef : OBJ_obj2nid(object);
    if (known != NID_undef) return OBJ_nid2sn(known);
    char numbers[128] = "";
    OBJ_obj2txt(numbers, sizeof numbers, object, 1);
    return numbers;
}

// In the form that grid-mapfiles have.
std::string textOf(const X509_NAME* subject) {
    std::string name;
    for (int i = 0; i < X509_NAME_entry_count(subject); ++i) {
        const X509_NAME_ENTRY* entry = X509_NAME_get_entry(subject, i);
        unsigned char* utf8 = nullptr;
        const int size = ASN1_STRING_to_UTF8(&utf8, X509_NAME_ENTRY_get_data(entry));
        const std::string value(utf8, utf8 + std::max(0, size));
        OPENSSL_free(utf8);
        // These backslashes would read as escapes, and so could make one name pass for another.
        const bool misleads = value.ends_with('\\') || contains(value, "\\/") || contains(value, "\\+");
        if (size < 0 || value != oneLine(value) || misleads)
            fail(ErrorKind::NotAuthorized, "your certificate's name has characters that cannot be mapped");
        name += certificateNamePart(textOf(X509_NAME_ENTRY_get_object(entry), false), value);
    }
    if (name.empty()) fail(ErrorKind::NotAuthorized, "your certificate has no subject");
    return name;
}

std::string subjectOf(const X509* certificate) {
    return textOf(X509_get_subject_name(certificate));
}

bool isProxy(X509* certificate) {
    return (X509_get_extension_flags(certificate) & EXFLAG_PROXY) != 0;
}

bool isLimited(const X509* proxy) {
    const Handle<PROXY_CERT_INFO_EXTENSION, PROXY_CERT_INFO_EXTENSION_free> info(
        static_cast<PROXY_CERT_INFO_EXTENSION*>(X509_get_ext_d2i(proxy, NID_proxyCertInfo, nullptr, nullptr)));
    const ASN1_OBJECT* policy = info ? info->proxyPolicy->policyLanguage : nullptr;
    if (policy != nullptr && OBJ_obj2nid(policy) == NID_id_ppl_inheritAll) return false;
    if (policy != nullptr && textOf(policy, true) == kLimitedProxyPolicy) return true;
    fail(ErrorKind::NotAuthorized, "your proxy has an independent or restricted policy; make an ordinary one");
}

int forgiveMissingCrl(int passed, X509_STORE_CTX* context) {
    if (passed == 1 || X509_STORE_CTX_get_error(context) != X509_V_ERR_UNABLE_TO_GET_CRL) return passed;
    X509_STORE_CTX_set_error(context, X509_V_OK);
    return 1;
}

}  // namespace

CertificateVerifier::CertificateVerifier(const Settings& settings, const CertificateVerifier* earlier)
    : settings_(settings), store_(X509_STORE_new()) {
    std::error_code code;
    for (const auto& entry : std::filesystem::directory_iterator(settings.tls.caDir, code)) {
        if (isHashedName(entry.path().filename().native())) readCertificates(entry.path(), earlier);
    }
    if (code) fail(ErrorKind::Invalid, "cannot list {}: {}", settings.tls.caDir.native(), code.message());
    if (expiries().empty())
        fail(ErrorKind::Invalid, "{} has no CA under a hashed name; run openssl rehash on it",
             settings.tls.caDir.native());
    X509_STORE_set_flags(store_.get(),
                         X509_V_FLAG_ALLOW_PROXY_CERTS | X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
    X509_STORE_set_purpose(store_.get(), X509_PURPOSE_SSL_CLIENT);
    X509_VERIFY_PARAM_set_auth_level(X509_STORE_get0_param(store_.get()), 2);  // RSA of 2048 bits, and no SHA-1
    if (!settings.tls.requireCrls) X509_STORE_set_verify_cb(store_.get(), forgiveMissingCrl);
}

// False if the file is bad, and there is no earlier text of it. `use` throws for a bad text, and then has changed
// nothing.
bool CertificateVerifier::read(const std::filesystem::path& file, const CertificateVerifier* earlier,
                               const std::function<void(const std::string&)>& use) {
    try {
        const std::string text = readFile(file);
        use(text);
        texts_[file] = text;
        return true;
    } catch (const Error& error) {
        if (earlier == nullptr) throw;
        log::error("{}; it is passed over, and what it had before stays in force", error.what());
    }
    if (!earlier->texts_.contains(file)) return false;
    use(texts_[file] = earlier->texts_.at(file));
    return true;
}

// A CA whose policy cannot be read is not trusted at all.
void CertificateVerifier::readCertificates(const std::filesystem::path& file, const CertificateVerifier* earlier) {
    PemFile pem;
    read(file, earlier, [&](const std::string& text) { pem = parsePem(text, file); });
    const std::filesystem::path policyFile = std::filesystem::path(file).replace_extension("signing_policy");
    for (const Certificate& certificate : pem.certificates) {
        const std::string name = subjectOf(certificate.get());
        Authority& authority = authorities_[name];
        const auto takePolicy = [&](const std::string& text) {
            authority.policy = SigningPolicy(text, name, policyFile);
        };
        if (exists(symlink_status(policyFile)) && !read(policyFile, earlier, takePolicy)) continue;
        authority.expiry =
            std::max<std::optional<Time>>(authority.expiry, timeOf(X509_get0_notAfter(certificate.get())));
        X509_STORE_add_cert(store_.get(), certificate.get());
    }
    for (const auto& crl : pem.crls) {
        std::optional<Time>& expiry = authorities_[textOf(X509_CRL_get_issuer(crl.get()))].crlExpiry;
        if (const ASN1_TIME* next = X509_CRL_get0_nextUpdate(crl.get()))
            expiry = std::max<std::optional<Time>>(expiry, timeOf(next));
        X509_STORE_add_crl(store_.get(), crl.get());
    }
}

std::vector<AuthorityExpiry> CertificateVerifier::expiries() const {
    std::vector<AuthorityExpiry> all;
    for (const auto& [name, each] : authorities_) {
        if (each.expiry) all.push_back({name, *each.expiry, each.crlExpiry});
    }
    return all;
}

Strings CertificateVerifier::authoritiesWithoutPolicy() const {
    Strings names;
    for (const auto& [name, each] : authorities_) {
        if (each.expiry && !each.policy) names.push_back(name);
    }
    return names;
}

// From the root down. A CA without a policy is held to that of the CA above it, which could otherwise get round its own
// by making one.
void CertificateVerifier::checkSigningPolicies(STACK_OF(X509) * chain, int holder) const {
    const SigningPolicy* policy = nullptr;
    for (int depth = sk_X509_num(chain) - 1; depth > holder; --depth) {
        const std::string signer = subjectOf(sk_X509_value(chain, depth));
        const std::string subject = subjectOf(sk_X509_value(chain, depth - 1));
        const auto known = authorities_.find(signer);
        if (known != authorities_.end() && known->second.policy) {
            policy = &*known->second.policy;
        } else if (settings_.tls.requireSigningPolicies) {
            fail(ErrorKind::NotAuthorized, "your certificate is refused: this site has no signing policy for {}",
                 excerpt(signer, 200));
        }
        if (policy != nullptr && !policy->allows(subject)) {
            fail(ErrorKind::NotAuthorized,
                 "your certificate is refused: the signing policy does not let {} vouch for {}", excerpt(signer, 200),
                 excerpt(subject, 200));
        }
    }
}

// Certificates and CRLs begin and end on whole seconds, so a verdict holds for the rest of one.
Identity CertificateVerifier::identify(const std::string& chain, Instant now) const {
    Lock lock(mutex_);
    if (std::exchange(remembered_, toTime(now)) != toTime(now)) verified_.clear();
    if (const auto found = verified_.find(chain); found != verified_.end()) return found->second;
    lock.unlock();
    Identity identity = verify(chain, now);
    lock.lock();
    verified_[chain] = identity;
    return identity;
}

Identity CertificateVerifier::verify(std::string_view chain, Instant now) const {
    const CertificateStack given = decodeChain(chain);
    const Handle<X509_STORE_CTX, X509_STORE_CTX_free> context(X509_STORE_CTX_new());
    X509_STORE_CTX_init(context.get(), store_.get(), sk_X509_value(given.get(), 0), given.get());
    X509_STORE_CTX_set_time(context.get(), 0, toTime(now).time_since_epoch().count());
    if (X509_verify_cert(context.get()) != 1) {
        ERR_clear_error();
        const X509* culprit = X509_STORE_CTX_get_current_cert(context.get());
        fail(ErrorKind::NotAuthorized, "your certificate is refused: {}{}",
             X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get())),
             culprit == nullptr ? "" : fmt::format(" ({})", excerpt(subjectOf(culprit), 200)));
    }

    STACK_OF(X509)* verified = X509_STORE_CTX_get0_chain(context.get());
    Identity identity;
    int depth = 0;
    for (; isProxy(sk_X509_value(verified, depth)); ++depth) {
        if (isLimited(sk_X509_value(verified, depth)))
            identity.withheld[Right::Create] = "a limited proxy may not submit or reserve; use a full one";
    }
    checkSigningPolicies(verified, depth);
    identity.name = subjectOf(sk_X509_value(verified, depth));
    if (depth > 0 && !settings_.auth.vomsDir.empty()) addVomsAttributes(verified, settings_, identity);
    return identity;
}

}  // namespace gridgate
