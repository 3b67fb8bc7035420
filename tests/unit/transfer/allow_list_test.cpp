#include "transfer/allow_list.h"

#include "model/url.h"
#include "support/check.h"
#include "support/property.h"

namespace gridgate::test {

static bool isAllowedBy(const std::string& entry, const std::string& url) {
    try {
        transfer::checkAllowed(transfer::parseUrl(url), {.allow = {entry}});
        return true;
    } catch (const Error&) {
        return false;
    }
}

TEST(noPathThatIsAllowedLeadsAboveItsEntry) {
    CHECK(forAllTexts({"/", "..", ".", "%2e", "%2f", "%5c", "open", "x"}, [](const std::string& path) {
        const std::string url = "https://data.invalid/open/" + path;
        if (!isAllowedBy("https://data.invalid/open", url)) return true;
        std::string served = transfer::parseUrl(url).path;
        std::ranges::replace(served, '\\', '/');
        return std::filesystem::path(served).lexically_normal().native().starts_with("/open/");
    }));
}

TEST(anEntryIsForOneSchemeHostAndPort) {
    CHECK(isAllowedBy("https://data.invalid", "https://ann:word@DATA.invalid:443/x?y"));
    for (const char* url : {"http://data.invalid/", "https://data.invalid:444/", "https://data.invalid.other.invalid/",
                            "https://data.invalid@other.invalid/"})
        CHECK(!isAllowedBy("https://data.invalid", url));
    CHECK(!isAllowedBy("ftp://data.invalid/", "ftp://data.invalid/%2fetc/passwd"));
}

TEST(anEntryThatIsNoUrlIsAConfigurationError) {
    Settings settings;
    for (const char* entry : {"data.invalid/x", "https://data.invalid/*"}) {
        settings.staging.allow = Strings{entry};
        CHECK_FAILS(transfer::policyOf(settings), Invalid, "staging.allow has");
    }
}

TEST(dataServersAreNamedByDomainAndPortRange) {
    const transfer::Policy policy{.redirects = {"https://*.se.invalid:20000-25000", "davs://door-1.invalid"}};
    const auto isOne = [&](const std::string& url) { return transfer::isDataServer(transfer::parseUrl(url), policy); };
    for (const char* url :
         {"https://a.se.invalid:20000/x", "https://a.b.SE.invalid:25000/", "https://door-1.invalid/x"})
        CHECK(isOne(url));
    for (const char* url : {"https://a.se.invalid:25001/", "http://a.se.invalid:20000/", "https://base.invalid:20000/",
                            "https://a.se.invalid.other.invalid:20000/", "https://door-1.invalid:444/"})
        CHECK(!isOne(url));
}

TEST(noEntryForDataServersThatIsAcceptedCoversAnotherDomain) {
    CHECK(forAllTexts({"*", ".", "se", ":", "-", "1", "65535", "/", "@"}, [](const std::string& rest) {
        Settings settings;
        settings.staging.redirects = Strings{"https://" + rest};
        try {
            return !transfer::isDataServer(transfer::parseUrl("https://other.invalid/"), transfer::policyOf(settings));
        } catch (const Error& error) {
            return contains(error.what(), "staging.redirects has");
        }
    }));
}

TEST(aPasswordIsNeverShownWhateverItHolds) {
    CHECK(forAllTexts({"@", ":", "/", "?", "#", "%40", "x"}, [](const std::string& part) {
        return !contains(showable(fmt::format("ftp://ann:SECRET{}@data.invalid/file", part)), "SECRET");
    }));
}

}  // namespace gridgate::test
