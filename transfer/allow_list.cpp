#include "transfer/allow_list.h"

#include <curl/curl.h>

#include <functional>

#include "model/error.h"
#include "model/url.h"

namespace gridgate::transfer {
namespace {

using UrlHandle = std::unique_ptr<CURLU, void (*)(CURLU*)>;

std::string partOf(const UrlHandle& url, CURLUPart part, unsigned flags = 0) {
    char* text = nullptr;
    const CURLUcode code = curl_url_get(url.get(), part, &text, flags);
    const std::unique_ptr<char, void (*)(void*)> freeAfterwards(text, curl_free);
    if (code == CURLUE_URLDECODE) fail(ErrorKind::Invalid, "it has an escaped control character");
    return text == nullptr ? "" : text;
}

// Servers differ on which separators they honour, and some drop what follows a semicolon.
bool mayClimb(std::string path) {
    std::ranges::replace(path, '\\', '/');
    return std::ranges::any_of(split(path, "/"),
                               [](std::string_view name) { return split(name, ";").front() == ".."; });
}

bool liesAtOrBelow(const std::string& path, std::string top) {
    if (!top.ends_with('/')) top += '/';
    return (path + "/").starts_with(top);
}

void requireEntry(const Policy& policy, const std::function<bool(const ParsedUrl&)>& covers) {
    const auto isCovering = [&](const std::string& entry) { return covers(parseUrl(entry)); };
    if (!policy.allowsAll && std::ranges::none_of(policy.allow, isCovering))
        fail(ErrorKind::Unsupported, "the site does not allow it (staging.allow)");
}

// An entry of staging.redirects, such as https://*.example.org:20000-25000.
struct DataServers {
    std::string scheme;
    std::string host;  // from its first dot, if it starts with *
    int64_t firstPort;
    int64_t lastPort;
};

DataServers dataServersIn(std::string entry) {
    if (entry.ends_with('/')) entry.pop_back();
    std::optional<int64_t> lastPort;
    if (const size_t dash = entry.rfind('-');
        dash != std::string::npos && dash > entry.rfind(':') && entry.rfind(':') > entry.find("://")) {
        lastPort = parseNumber<uint16_t>(entry.substr(dash + 1)).value_or(0);
        entry.erase(dash);
    }
    const size_t star = entry.find("://*.");
    if (star != std::string::npos) entry[star + 3] = 'x';
    const ParsedUrl url = parseUrl(entry);
    const int64_t port = parseNumber(url.port).value_or(0);
    if (!isWebScheme(url.scheme) || url.path != "/" || contains(entry, "*") || lastPort.value_or(port) < port)
        fail(ErrorKind::Invalid, "write it as https://HOST:PORT or https://*.DOMAIN:FIRST-LAST, without a path");
    return {url.scheme, url.host.substr(star == std::string::npos ? 0 : 1), port, lastPort.value_or(port)};
}

}  // namespace

bool isDataServer(const ParsedUrl& url, const Policy& policy) {
    const int64_t port = parseNumber(url.port).value_or(0);
    return std::ranges::any_of(policy.redirects, [&](const std::string& entry) {
        const auto [scheme, host, firstPort, lastPort] = dataServersIn(entry);
        const bool isItsHost = host.starts_with('.') ? url.host.ends_with(host) : url.host == host;
        return url.scheme == scheme && isItsHost && port >= firstPort && port <= lastPort;
    });
}

ParsedUrl parseUrl(const std::string& given) {
    const std::string scheme = schemeOf(given);
    const std::string url = scheme == "dav" || scheme == "davs"
                                ? "http" + lowerCase(scheme.substr(3)) + given.substr(scheme.size())
                                : given;
    const UrlHandle handle(curl_url(), curl_url_cleanup);
    if (const CURLUcode code = curl_url_set(handle.get(), CURLUPART_URL, url.c_str(), 0); code != CURLUE_OK)
        fail(ErrorKind::Invalid, "it is not a URL: {}", curl_url_strerror(code));
    ParsedUrl parsed{.scheme = partOf(handle, CURLUPART_SCHEME),
                     .host = lowerCase(partOf(handle, CURLUPART_HOST)),
                     .port = partOf(handle, CURLUPART_PORT, CURLU_DEFAULT_PORT),
                     .path = partOf(handle, CURLUPART_PATH, CURLU_URLDECODE),
                     .user = partOf(handle, CURLUPART_USER, CURLU_URLDECODE),
                     .password = partOf(handle, CURLUPART_PASSWORD, CURLU_URLDECODE),
                     .withoutLogin = ""};
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD}) curl_url_set(handle.get(), part, nullptr, 0);
    parsed.withoutLogin = partOf(handle, CURLUPART_URL);
    return parsed;
}

void checkAllowed(const ParsedUrl& url, const Policy& policy) {
    requireEntry(policy, [&](const ParsedUrl& entry) {
        // To FTP, a second slash at the start means the server's root instead of the user's folder.
        const bool isRooted = url.scheme == "ftp" && url.path.starts_with("//") && !entry.path.starts_with("//");
        return url.hasOriginOf(entry) && !isRooted && !mayClimb(url.path) && liesAtOrBelow(url.path, entry.path);
    });
}

void checkAllowed(const std::filesystem::path& real, const Policy& policy) {
    requireEntry(policy, [&](const ParsedUrl& entry) {
        std::error_code code;
        return entry.scheme == "file" && liesAtOrBelow(real, std::filesystem::weakly_canonical(entry.path, code)) &&
               !code;
    });
}

Policy policyOf(const Settings& settings) {
    const StagingSettings& staging = settings.staging;
    const std::optional<Strings> allow = staging.allow.get();
    Policy policy{.allowsAll = !allow && !settings.isSite(),
                  .allow = allow.value_or(Strings{}),
                  .redirects = staging.redirects.get(),
                  .maxSize = staging.maxSize.get(),
                  .timeout = staging.timeout,
                  .retries = staging.attempts != 1,
                  .caDir = staging.caDir,
                  .knownHosts = staging.knownHosts};
    for (const std::string& entry : policy.allow) {
        try {
            if (contains(parseUrl(entry).withoutLogin, "*"))
                fail(ErrorKind::Invalid, "it takes no *, and covers all below it");
        } catch (const Error& error) {
            fail(ErrorKind::Invalid, "staging.allow has \"{}\": {}", showable(entry), error.what());
        }
    }
    for (const std::string& entry : policy.redirects) {
        try {
            dataServersIn(entry);
        } catch (const Error& error) {
            fail(ErrorKind::Invalid, "staging.redirects has \"{}\": {}", showable(entry), error.what());
        }
    }
    return policy;
}

}  // namespace gridgate::transfer
