// What browsers need: the dashboard's files, its pass, and protection from other sites' pages.
#pragma once

#include "service/auth/guard.h"

namespace gridgate {

// Nothing if the dashboard has no such path.
std::optional<http::Response> dashboardFile(const std::string& path);

// A browser sends a password or a certificate by itself, whichever page asks it to. Throws Error for another site's.
void refuseOtherSites(const http::Request& request);

// The pass comes in the address at first, and in a cookie after that.
class PassCarrier {
public:
    // Browsers do not keep cookies apart by port, so the name has the service's id.
    PassCarrier(const std::string& serviceId, bool isSecure) : name_("gridgate-" + serviceId), isSecure_(isSecure) {}

    // Empty if it has none, or may not use one.
    std::string passIn(const http::Request& request) const;

    void keepIn(http::Response& response, const std::string& pass) const;

private:
    std::string name_;
    bool isSecure_;
};

}  // namespace gridgate
