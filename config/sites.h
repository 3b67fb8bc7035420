// The services that the client knows by name. docs/client.md has the format.
#pragma once

#include <filesystem>
#include <map>

#include "model/time.h"

namespace gridgate {

struct Site {
    std::string url;
    std::filesystem::path tokenFile;
    std::string user;
    std::filesystem::path passwordFile;
    std::filesystem::path certificateFile;
    std::filesystem::path keyFile;
    std::filesystem::path caFolder;
    Seconds timeout{10};  // for its answer, when several sites are asked at once
};

void forEachSetting(Site& site, auto&& visit) {
    visit("url", site.url);
    visit("token_file", site.tokenFile);
    visit("user", site.user);
    visit("password_file", site.passwordFile);
    visit("certificate_file", site.certificateFile);
    visit("key_file", site.keyFile);
    visit("ca_dir", site.caFolder);
    visit("timeout", site.timeout);
}

// As --site takes it.
constexpr std::string_view kAllSites = "all";

// By name. Relative paths start at the folder of `file`. Throws an Error that gives the line of each problem.
std::map<std::string, Site> parseSites(std::string_view toml, const std::filesystem::path& file);

// "gridgate/sites.toml" under the XDG configuration home.
std::filesystem::path sitesFile();

}  // namespace gridgate
