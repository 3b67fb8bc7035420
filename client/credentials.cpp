#include "client/credentials.h"

#include <sys/stat.h>
#include <unistd.h>

#include <mutex>

#include "config/settings_file.h"
#include "model/error.h"
#include "system/descriptor.h"
#include "system/web_token.h"

namespace gridgate::client {
namespace {

using bes::Credentials;

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::string lineIn(std::string_view text) {
    return oneLine(trim(withoutByteOrderMark(text)));
}

std::string fromStateDir(const char* file, std::string_view flag, std::string_view variableName) {
    const std::filesystem::path path = defaultStateDir() / file;
    const std::optional<std::string> text = readFileIfAny(path);
    if (!text) {
        fail(ErrorKind::Unavailable, "no service found: there is no {}; start gridgated, give {}, or set {}",
             path.native(), flag, variableName);
    }
    return lineIn(*text);
}

bool isPersonalService(const std::string& url) {
    try {
        return isAmong(fromStateDir("url", "", ""), bes::addressesIn(url));
    } catch (const Error&) {
        return false;
    }
}

// It is asked for once for each prompt, and by one thread at a time.
std::string typedPassword(const std::string& prompt) {
    static std::mutex mutex;
    static std::map<std::string, std::string> typed;
    const std::lock_guard lock(mutex);
    if (!typed.contains(prompt)) typed[prompt] = ::getpass(oneLine(prompt).append(": ").c_str());
    return typed.at(prompt);
}

std::string passwordOf(const std::string& user, const ServiceAddress& address) {
    if (!address.passwordFile.empty()) return lineIn(readFile(address.passwordFile));
    if (!variable("GRIDGATE_PASSWORD").empty()) return variable("GRIDGATE_PASSWORD");
    if (::isatty(STDIN_FILENO) == 0)
        fail(ErrorKind::Invalid, "{} needs a password; give --password-file, or set GRIDGATE_PASSWORD", user);
    return typedPassword("Password for " + user);
}

// Anyone can leave a file in /tmp, to have another's jobs submitted as their own.
bool isOwn(const std::string& file) {
    struct stat status {};
    return ::lstat(file.c_str(), &status) == 0 && status.st_uid == ::getuid();
}

Credentials certificateIfAny() {
    const std::string proxy = variable("X509_USER_PROXY");
    if (!proxy.empty()) return {.certificateFile = proxy, .keyFile = proxy};
    const std::string certificate = variable("X509_USER_CERT");
    const std::string key = variable("X509_USER_KEY");
    if (!certificate.empty()) return {.certificateFile = certificate, .keyFile = key.empty() ? certificate : key};
    if (const std::string usual = fmt::format("/tmp/x509up_u{}", ::getuid()); isOwn(usual))
        return {.certificateFile = usual, .keyFile = usual};
    const std::string globus = variable("HOME") + "/.globus/";
    if (::access((globus + "usercert.pem").c_str(), F_OK) != 0 || ::access((globus + "userkey.pem").c_str(), F_OK) != 0)
        return {};
    return {.certificateFile = globus + "usercert.pem", .keyFile = globus + "userkey.pem"};
}

// WLCG's token discovery, in which an empty token counts as none. A certificate comes before the two usual files, since
// someone who has both has always been known by the certificate.
Credentials discovered() {
    if (const std::string token = lineIn(variable("BEARER_TOKEN")); !token.empty()) return {token};
    const std::string named = variable("BEARER_TOKEN_FILE");
    if (const std::string token = named.empty() ? "" : lineIn(readFile(named)); !token.empty()) return {token};
    if (Credentials certificate = certificateIfAny(); !certificate.certificateFile.empty()) return certificate;
    for (const std::string& folder : {variable("XDG_RUNTIME_DIR"), std::string("/tmp")}) {
        const std::string file = fmt::format("{}/bt_u{}", folder, ::getuid());
        if (const std::string token = !folder.empty() && isOwn(file) ? lineIn(readFile(file)) : ""; !token.empty())
            return {token};
    }
    return {};
}

std::string urlFor(const ServiceAddress& address) {
    const std::string& given = address.name.empty() ? address.url : address.site.url;
    std::string url = lineIn(given.empty() ? variable("GRIDGATE_URL") : given);
    if (url.empty()) return fromStateDir("url", "--url", "GRIDGATE_URL");
    if (contains(url, "@"))
        fail(ErrorKind::Invalid, "the service's URL may not hold a name or password, which ps would show; give --user");
    for (const std::string& each : bes::addressesIn(url)) {
        if (!contains(each, "://"))
            fail(ErrorKind::Invalid, "the service's URL, {0}, needs a scheme; for a site write https://{0}",
                 excerpt(each));
        if (contains(split(each, "/").at(2), ",") || contains(each, "/,"))
            fail(ErrorKind::Invalid, "each address in {} needs its own scheme, such as https://", excerpt(url));
    }
    return url;
}

Credentials credentialsFor(const ServiceAddress& address, const std::string& url) {
    const std::string user =
        address.user.empty() && address.tokenFile.empty() ? variable("GRIDGATE_USER") : address.user;
    if (!user.empty() && !bes::isSafeForPassword(url))  // before asking for it
        fail(ErrorKind::Invalid, "will not send a password to {} without TLS; use https://", url);
    if (!user.empty()) return {.user = user, .password = passwordOf(user, address)};
    if (!address.passwordFile.empty()) fail(ErrorKind::Invalid, "--password-file needs --user");
    if (!address.tokenFile.empty()) return {lineIn(readFile(address.tokenFile))};
    if (!variable("GRIDGATE_TOKEN").empty()) return {lineIn(variable("GRIDGATE_TOKEN"))};
    if (!url.starts_with("https://") || isPersonalService(url))
        return {fromStateDir("token", "--token-file", "GRIDGATE_TOKEN")};
    return discovered();
}

// A secret in the environment is for one service, so a named site never gets it.
Credentials credentialsOfSite(const ServiceAddress& address, const std::string& url) {
    const Site& site = address.site;
    if (!site.tokenFile.empty()) return {lineIn(readFile(site.tokenFile))};
    if (!site.certificateFile.empty())
        return {.certificateFile = site.certificateFile,
                .keyFile = site.keyFile.empty() ? site.certificateFile : site.keyFile};
    if (site.user.empty()) {
        if (isPersonalService(url)) return {fromStateDir("token", "token_file", "XDG_STATE_HOME")};
        return url.starts_with("https://") ? certificateIfAny() : Credentials{};
    }
    if (!bes::isSafeForPassword(url))
        fail(ErrorKind::Invalid, "will not send a password to {} without TLS; use https://", url);
    if (!site.passwordFile.empty()) return {.user = site.user, .password = lineIn(readFile(site.passwordFile))};
    if (::isatty(STDIN_FILENO) == 0)
        fail(ErrorKind::Invalid, "{} needs a password; give the site a password_file", site.user);
    return {.user = site.user,
            .password = typedPassword(fmt::format("Password for {} at {}", site.user, address.name))};
}

}  // namespace

bes::Endpoint endpointFor(const ServiceAddress& address) {
    const std::string url = urlFor(address);
    const Credentials credentials =
        address.name.empty() ? credentialsFor(address, url) : credentialsOfSite(address, url);
    if (!credentials.certificateFile.empty()) {
        for (const std::string& file : {credentials.certificateFile, credentials.keyFile})
            readFile(file);  // for its plainer errors
    }
    return {url, credentials, address.site.caFolder};
}

Credentials gridCredentialsFor(const ServiceAddress& address) {
    Credentials own = endpointFor(address).credentials;
    if (!own.certificateFile.empty() || WebToken::parse(own.token)) return own;
    return address.name.empty() ? discovered() : certificateIfAny();
}

}  // namespace gridgate::client
