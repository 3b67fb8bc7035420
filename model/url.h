// What can be told from a URL's text alone.
#pragma once

#include <array>

#include "model/text.h"

namespace gridgate {

// In lower case; empty if it has none.
inline std::string schemeOf(std::string_view url) {
    const std::string_view scheme = url.substr(0, url.find(':'));
    return scheme != url && madeOf(scheme, "+-.") ? lowerCase(scheme) : "";
}

// WebDAV's two schemes are other names for HTTP's.
inline bool isWebScheme(std::string_view scheme) {
    return scheme == "http" || scheme == "https" || scheme == "dav" || scheme == "davs";
}

// Where the signature of a presigned URL is, as S3 and its kin have them: an offset and a length, which is 0 if there
// is none.
inline std::pair<size_t, size_t> signatureIn(std::string_view url) {
    for (size_t at = url.find('?'); at != std::string_view::npos; at = url.find('&', at + 1)) {
        for (const std::string_view name : {"X-Amz-Signature=", "X-Goog-Signature=", "Signature=", "authz="}) {
            if (!url.substr(at + 1).starts_with(name)) continue;
            const size_t start = at + 1 + name.size();
            return {start, std::min(url.find_first_of("& \t\r\n", start), url.size()) - start};
        }
    }
    return {};
}

inline bool isPresigned(std::string_view url) {
    return signatureIn(url).second > 0;
}

// Where the password is, with the colon before it: an offset and a length, which is 0 if there is none.
inline std::pair<size_t, size_t> passwordIn(std::string_view url) {
    const size_t scheme = url.find("://");
    if (scheme == std::string_view::npos) return {};
    const size_t authority = scheme + 3;
    const size_t colon = url.find(':', authority);
    const size_t end = url.find_first_of("/?#", authority);
    // What is no port is a password with an unescaped "/", "?" or "#".
    const bool isCut = colon < end && !contains(url.substr(0, end), "@") && url[authority] != '[' &&
                       !parseNumber<uint16_t>(url.substr(colon + 1, end - colon - 1));
    const size_t at = url.substr(0, isCut ? url.size() : end).rfind('@');
    return at != std::string_view::npos && colon < at ? std::pair(colon, at - colon) : std::pair<size_t, size_t>();
}

// ARC lets options follow the host: https://host;cache=no/path. This takes them out of the URL, and gives them.
inline Strings takeArcOptions(std::string& url) {
    const size_t scheme = url.find("://");
    if (scheme == std::string::npos) return {};
    const size_t path = std::min(url.find('/', scheme + 3), url.size());
    const size_t user = url.rfind('@', path);
    const size_t first = url.find(';', user == std::string::npos ? scheme : user);
    if (first >= path) return {};
    const std::vector<std::string_view> parts = split(std::string_view(url).substr(first + 1, path - first - 1), ";");
    Strings options(parts.begin(), parts.end());
    url.erase(first, path - first);
    return options;
}

// Whether such an option only tunes a transfer, and does not change which bytes arrive.
inline bool isAdvisoryArcOption(std::string_view name) {
    constexpr std::array<std::string_view, 5> kAdvisory = {"cache", "threads", "blocksize", "readonly", "local"};
    return isAmong(name, kAdvisory);
}

// For free text, such as a message: each URL in it loses its password.
inline std::string withoutPasswords(std::string text) {
    for (size_t scheme = text.find("://"); scheme != std::string::npos; scheme = text.find("://", scheme + 3)) {
        const size_t end = std::min(text.find("://", scheme + 3), text.find('\n', scheme));
        const std::string_view url = std::string_view(text).substr(scheme, end - scheme);
        const auto [offset, length] = passwordIn(url);
        if (length == 0) continue;
        // The sentence may go on after a URL that has no path, and come to a colon and an "@" of its own.
        const std::string_view firstWord = split(url.substr(offset + 1, length), " ").front();
        const bool isPortOrNothing = firstWord.find_first_not_of("0123456789.,;:)\"'") == std::string_view::npos;
        if (!contains(url.substr(0, offset), " ") && !isPortOrNothing) text.erase(scheme + offset, length);
    }
    return text;
}

// For a message: without its password, or its query, which may be a signature.
inline std::string showable(std::string url) {
    const auto [offset, length] = passwordIn(url);
    url.erase(offset, length);
    // Where the "://" is missing or mistyped, anything before an "@" may be a password.
    if (const size_t at = url.rfind('@');
        at != std::string::npos && !contains(url, "://") && schemeOf(url) != "mailto" && url.find(':') < at)
        url.replace(0, at, "...");
    return excerpt(url.substr(0, url.find_first_of("?#")), 300);
}

}  // namespace gridgate
