// The pass by which a browser reads the dashboard of a personal service. It comes in the page's address at first, and
// in a cookie after that.
#pragma once

#include "service/rest/front_end.h"

namespace gridgate::rest {

// Empty if the request has none. A request that has other credentials, or that does more than read, has none.
std::string passIn(const http::Request& request, const FrontEnd::Site& site);

}  // namespace gridgate::rest
