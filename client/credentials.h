// Where the service is, and how the client proves who it is. docs/client.md gives the order of the choices.
#pragma once

#include <string>

#include "config/sites.h"
#include "gridgate/bes/connection.h"

namespace gridgate::client {

// From the flags. What is empty comes from the environment, and then from the default state folder.
struct ServiceAddress {
    std::string url{};
    std::string tokenFile{};
    std::string user{};
    std::string passwordFile{};

    // For a site that is known by name, which takes the place of all the above.
    std::string name{};
    Site site{};
    bool isImpatient = false;  // it gets only the site's timeout to answer, and is not asked twice

    // An id as the user is given it.
    std::string qualified(const std::string& id) const { return name.empty() || id.empty() ? id : name + ":" + id; }
};

// Throws Error if there is no URL, or the credentials that were asked for cannot be read.
bes::Endpoint endpointFor(const ServiceAddress& address);

// The token or the certificate that the caller uses there. If that is a password, or the token of a personal service,
// it is the one that grid tools would find instead. Empty if there is none.
bes::Credentials gridCredentialsFor(const ServiceAddress& address);

}  // namespace gridgate::client
