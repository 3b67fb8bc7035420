// Where the service is, and how the client proves who it is. docs/client.md gives the order of the choices.
#pragma once

#include <string>

namespace gridgate::client {

// From the flags. What is empty comes from the environment, and then from the default state folder.
struct ServiceAddress {
    std::string url;
    std::string tokenFile;
    std::string user;
    std::string passwordFile;
};

// At most one of the three kinds is there.
struct Credentials {
    std::string token{};
    std::string user{};
    std::string password{};
    std::string certificateFile{};
    std::string keyFile{};
};

// Both throw Error.
std::string urlFor(const ServiceAddress& address);
Credentials credentialsFor(const ServiceAddress& address, const std::string& url);

}  // namespace gridgate::client
