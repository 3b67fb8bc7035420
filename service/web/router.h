// The service's HTTP routes. Threads may share it.
#pragma once

#include "service/soap/endpoint.h"

namespace gridgate {

class Router {
public:
    // `url` is the service's public address.
    Router(Core& core, const TokenGuard& guard, std::string url);

    http::Response answer(const http::Request& request);

private:
    http::Response get(const http::Request& request);
    http::Response getUnderV1(const http::Request& request, const std::vector<std::string_view>& segments);

    Core& core_;
    const TokenGuard& guard_;
    InfoRenderer info_;
    std::string url_;  // ends in a slash
    std::string wsdl_;
    soap::Endpoint finalDialect_;
    soap::Endpoint draftDialect_;
};

}  // namespace gridgate
