// Where the service is, and how the client proves who it is. docs/client.md gives the order of the choices.
#pragma once

#include <string>

#include "gridgate/bes/connection.h"

namespace gridgate::client {

// From the flags. What is empty comes from the environment, and then from the default state folder.
struct ServiceAddress {
    std::string url;
    std::string tokenFile;
    std::string user;
    std::string passwordFile;
};

// Throws Error if there is no URL, or the credentials that were asked for cannot be read.
bes::Endpoint endpointFor(const ServiceAddress& address);

}  // namespace gridgate::client
