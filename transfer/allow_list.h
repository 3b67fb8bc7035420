// Which URLs may be reached. They are parsed by the library that will use them, so the two cannot differ.
#pragma once

#include <filesystem>

#include "config/settings.h"
#include "transfer/order.h"

namespace gridgate::transfer {

struct ParsedUrl {
    std::string scheme;  // http or https for dav or davs
    std::string host;    // in lower case
    std::string port;
    std::string path;  // decoded, as are the next two
    std::string user;
    std::string password;
    std::string withoutLogin;

    bool hasOriginOf(const ParsedUrl& other) const {
        return scheme == other.scheme && host == other.host && port == other.port;
    }
};

// These throw an Error that does not show the URL.
ParsedUrl parseUrl(const std::string& given);
void checkAllowed(const ParsedUrl& url, const Policy& policy);

// For a file whose links have been followed. So are those of the list's entries.
void checkAllowed(const std::filesystem::path& real, const Policy& policy);

// Whether staging.redirects names the server, as one to which a storage system may hand a transfer on.
bool isDataServer(const ParsedUrl& url, const Policy& policy);

// Throws Error for a bad entry in staging.allow or staging.redirects.
Policy policyOf(const Settings& settings);

}  // namespace gridgate::transfer
