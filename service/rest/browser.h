// The dashboard's files, and the ways in which a browser says who it is.
//
// A session may act, and comes in a header, which neither another site's page nor another port ever gets. A pass only
// reads, at a personal service. It comes in the page's address at first, and in a cookie after that.
#pragma once

#include "service/rest/front_end.h"

namespace gridgate::rest {

constexpr const char* kSessionPath = "/v1/session";
constexpr const char* kSessionHeader = "gridgate-session";
constexpr const char* kLinkHeader = "gridgate-link";

// Empty if the request has none. A request that has other credentials, or that does more than read, has none.
std::string passIn(const http::Request& request, const FrontEnd::Site& site);
std::string headerThatDropsPass(const FrontEnd::Site& site);

// The files hold no data, so anyone may have them. Throws a NotFound Error for an unknown name.
http::Response dashboardFile(const std::string& name);

// Whether a browser is opening the page. Without credentials it still gets the page, which then says how to sign in.
bool isVisit(const http::Request& request);

}  // namespace gridgate::rest
