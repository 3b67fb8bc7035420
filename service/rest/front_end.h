// The front end for everything that is not SOAP: the JSON routes, jobs' files, the feeds and the dashboard. It also
// words the answer to any request that no front end has a route for. Threads may share it.
#pragma once

#include <mutex>

#include "service/api/api.h"
#include "service/http/routes.h"

namespace gridgate::rest {

class FrontEnd {
public:
    struct Site {
        std::string url;  // the service's public address, which ends in a slash
        std::string id;   // tells this service's cookie from that of another on the same host
        bool hasTls;
        int64_t nesting;  // limits.nesting
    };

    FrontEnd(const api::Api& api, Site site) : api_(api), site_(std::move(site)) {}

    // They refer to this object.
    std::vector<http::Route> routes() const;

    // Answers 405 if the path has routes for other `methods`, and otherwise 404.
    std::unique_ptr<http::Exchange> unrouted(const http::Request& request, Strings methods) const;

    // Null unless the request would change something, and comes from a page of another site. A browser adds its user's
    // password or certificate to such a request by itself, so it is refused, whichever front end it is for.
    std::unique_ptr<http::Exchange> refusalOfOtherSites(const http::Request& request) const;

private:
    http::Response healthz() const;
    http::Response openApi() const;

    const api::Api& api_;
    const Site site_;
    mutable std::once_flag describing_;
    mutable SharedTextPtr description_;
};

}  // namespace gridgate::rest
