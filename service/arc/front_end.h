// The front end for the REST interface of ARC CE, versions 1.0 and 1.1, under /arex. docs/arc-interface.md describes
// it.
//
// Its clients were written against one server, and depend on that server's habits. So a status code or a spelling here
// that looks wrong is usually deliberate, and has a comment that names the client.
#pragma once

#include "service/api/api.h"
#include "service/http/routes.h"

namespace gridgate::arc {

// They refer to both arguments.
std::vector<http::Route> routes(const Settings& settings, const api::Api& api);

}  // namespace gridgate::arc
