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

}  // namespace

ParsedUrl parseUrl(const std::string& url) {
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
    Policy policy{.allowsAll = !staging.allow && !settings.isSite(),
                  .allow = staging.allow.value_or(Strings{}),
                  .maxSize = staging.maxSize,
                  .timeout = staging.timeout,
                  .retries = staging.attempts > 1,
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
    return policy;
}

}  // namespace gridgate::transfer
