// The SOAP front end.
//
// It parses each envelope once, with Xerces, and picks the operation by the name of the body's element. Whatever goes
// wrong is answered with a fault. Two dialects of OGSA-BES are served: the final one at "/", and the 2007 draft at
// "/bes-2007". The final one is also served at "/typed", whose WSDL names what the standard's leaves to wildcards.
#pragma once

#include "config/settings.h"
#include "service/api/api.h"
#include "service/http/routes.h"

namespace gridgate::soap {

// `url` is the service's public address, and ends in a slash. The settings and the API must outlive the routes.
std::vector<http::Route> routes(const Settings& settings, const api::Api& api, const std::string& url);

// A fault, for a request that is refused before it has been read.
std::string envelopeWith(const Error& error);

}  // namespace gridgate::soap
